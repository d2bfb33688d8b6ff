"""Clients that need more from the server than its tools."""

import json
import sys

import pytest

from cavemem.doctor import server_probe
from support.mcp_client import serve
from support.sandbox import eventually

pytestmark = pytest.mark.real


def save_session(box, *messages):
    history = [{"message": {"role": role, "content": text}} for role, text in messages]
    box.write(
        ".continue/sessions/s1.json", {"workspaceDirectory": str(box.project), "history": history}
    )


@pytest.fixture
def watched(box):
    old = box.write(
        ".continue/sessions/old.json",
        {"history": [{"message": {"role": "user", "content": "Old."}}]},
    )
    assert box.run(["touch", "-d", "yesterday", old]).returncode == 0
    return box.with_env(CAVEMEM_IDE="continue")


def test_the_server_imports_what_continue_saves_while_it_runs(watched):
    with serve(watched):
        save_session(watched, ("user", "One."))
        eventually(lambda: watched.texts() == ["One."])
        save_session(watched, ("user", "One."), ("assistant", "Two."))
    eventually(lambda: watched.texts() == ["One.", "Two."])
    assert watched.log() == ""


def test_a_session_with_capture_disabled_stays_out_of_later_imports_too(watched):
    with serve(watched.with_env(CAVEMEM_DISABLE="1")):
        save_session(watched, ("user", "Private."))
    watched.cli("import", "--history")
    assert watched.texts() == ["Old."]


def test_messages_without_times_stay_out_if_a_pause_may_have_covered_them(box):
    box.cli("pause")
    save_session(box, ("user", "Private."))
    box.cli("resume")
    save_session(box, ("user", "Private."), ("assistant", "Later."))
    assert box.json("import", "--history")["left_out"] == 2
    assert box.texts() == []


def test_the_briefing_is_in_the_instructions_only_for_an_ide_that_asks(box):
    box.session().prompt("Earlier work.")
    goose = box.with_goose().with_env(CAVEMEM_IDE="goose", AGENT_SESSION_ID="20261225_1")

    def instructions(sandbox):
        with serve(sandbox) as server:
            return server.client.instructions

    assert "Earlier work." not in instructions(box)
    box.cli("pause")
    assert "Earlier work." not in instructions(goose)
    box.cli("resume")
    assert "Earlier work." in instructions(goose)


def test_a_discover_that_initialize_has_overtaken_gets_no_answer(box):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    requests = [("server/discover", {"_meta": meta}), ("initialize", hello)]
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": p})
        for n, (m, p) in enumerate(requests)
    ]
    done = box.run([box.bin / "cavemem", "mcp"], stdin="\n".join(lines) + "\n")
    (reply,) = map(json.loads, done.stdout.splitlines())
    assert (reply["id"], reply["result"]["serverInfo"]["name"]) == (1, "cavemem")


def test_doctor_says_that_a_server_timed_out(monkeypatch):
    monkeypatch.setattr(server_probe, "_TIMEOUT", 0.2)
    wrapped = ("sh", "-c", f'"{sys.executable}" -c "import time; time.sleep(600)"; true')
    assert "timed out" in server_probe.shake_hands(wrapped, (), None).problem
