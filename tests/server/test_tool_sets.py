"""Every tool of every set, through the official client."""

import json
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from support import fakes
from support.mcp_client import serve
from support.sandbox import eventually
from support.work import fix_rounding


def tools(name):
    return ("mcp", "--tools", name)


def test_the_default_set(box):
    fix_rounding(box.session("s"))
    with serve(box) as server:
        listed = server.ask("list_tools").model_dump(by_alias=True, exclude_none=True)["tools"]
        assert len(json.dumps(listed).encode()) <= 4500
        asked = server.call("remember", text="Shard the ledger?", type="question", files=["a.py"])[
            "id"
        ]
        assert server.call("recall", query="shard ledger")["hits"][0]["id"] == asked
        assert "Open question" in server.text("get_context", limit=1)
        assert (
            server.call("review", id=asked, action="resolve", resolution="Not yet")["status"]
            == "resolved"
        )
        assert (
            "Not yet"
            in server.call("search", query="shard", status="resolved")["hits"][0]["snippet"]
        )
        said = server.call("summarize", summary="Rounding is fixed.", next_steps="Ship it")
        assert (said["session_id"], said["next_steps"]) == ("s", "Ship it")
        assert (
            "Next: Ship it" in server.ask("read_resource", "cavemem://context/app").contents[0].text
        )
        assert (
            "Rounding is fixed"
            in server.ask("read_resource", "cavemem://session/s").contents[0].text
        )
        assert "`remember`" in server.ask("get_prompt", "usage-guide").messages[0].content.text
        assert server.call("forget", id=asked) == {"forgotten": [asked]}
        server.call("remember", text="made on demand", project="brand-new")
        assert server.call("recall", query="demand")["hits"] == []
    assert box.search("demand", "--project", "brand-new")


def test_a_server_that_does_not_know_its_project_writes_nothing(box):
    with serve(box.at(".")) as server:
        assert "Pass `project`" in server.text("remember", failed=True, text="lost")
        assert server.call("remember", text="anywhere", scope="global")["status"] == "pending"


def test_cc_mem(box):
    fix_rounding(box.session("s"))
    with serve(box, tools("cc-mem")) as server:
        added = server.call(
            "add_observation", type="bugfix", title="Race in the cache", narrative="n" * 20_000, facts=["locks help"],
            concepts=["concurrency"], files_read=["a.py"], files_modified=["b.py"], project="app", status="pending",
        )  # fmt: skip
        assert uuid.UUID(added["id"]).version == 7
        assert len(added["narrative"]) == 10_240
        assert "10 kB" in added["warnings"][0]
        (hit,) = server.call(
            "search", query="concurrency", type="bugfix", status="pending", limit=1
        )["hits"]
        assert (hit["id"], hit["facts"]) == (added["id"], ["locks help"])
        assert (
            server.call("review_observation", id=added["id"], action="confirm")["status"]
            == "confirmed"
        )
        assert "Race in the cache" in server.text("get_context", project="app")
        assert "bugfix 1" in server.ask("read_resource", "cc-mem://context/app").contents[0].text
        assert (
            "Invoice totals" in server.ask("read_resource", "cc-mem://session/s").contents[0].text
        )
        assert len(server.ask("list_resource_templates").resource_templates) == 2
        assert "add_observation" in server.ask("get_prompt", "usage-guide").messages[0].content.text
        raw = server.call(
            "add_observation", raw_context="Fixed a leak in src/pool.py. It kept `Conn` open."
        )
        assert (raw["type"], raw["files_modified"], raw["concepts"]) == (
            "bugfix",
            ["src/pool.py"],
            ["Conn"],
        )
        assert all(
            server.call("summarize", session_id="s")[part]
            for part in ("request", "investigated", "learned", "completed", "next_steps")
        )
        assert [project["name"] for project in server.call("list_projects")["projects"]] == ["app"]
        assert "Nothing is remembered" in server.text("get_context", project="unknown")
        server.call("review_observation", id=raw["id"], action="reject")
        server.call("delete_observation", id=added["id"])
        assert server.call("search", query="concurrency leak")["hits"] == []


def test_pensieve(box):
    records = {
        "decisions": {"type": "decision", "topic": "auth", "decision": "Use cookies", "rationale": "simple"},
        "preferences": {"type": "preference", "category": "style", "key": "indent", "value": "tabs"},
        "entities": {"type": "entity", "name": "auth", "description": "Logs in", "relationships": "uses User"},
        "discoveries": {"type": "discovery", "category": "helper", "name": "retry", "location": "u.py", "description": "Backs off"},
        "questions": {"type": "question", "question": "Expire sessions?", "context": "audit"},
    }  # fmt: skip
    with serve(box, tools("pensieve")) as server:
        server.call("pensieve_remember", **records["preferences"] | {"value": "spaces"})
        ids = {
            name: server.call("pensieve_remember", **record)["id"]
            for name, record in records.items()
        }
        for name, record in records.items():
            (listed,) = server.call("pensieve_recall", type=name)["hits"]
            assert (
                listed.items()
                >= {key: value for key, value in record.items() if key != "type"}.items()
            )
        assert server.call("pensieve_recall", query="cookies")["hits"][0]["rationale"] == "simple"
        server.call(
            "pensieve_session_end",
            summary="Did auth.",
            work_in_progress="logout",
            next_steps="docs",
            key_files=["a.py"],
            tags=["auth"],
        )
        start = server.call("pensieve_session_start")
        assert start["last_session"] == server.call("pensieve_recall", type="session")["session"]
        assert (
            start["last_session"].items()
            >= {
                "summary": "Did auth.",
                "work_in_progress": "logout",
                "next_steps": "docs",
                "tags": ["auth"],
            }.items()
        )
        assert [len(start[name]) for name in ("decisions", "preferences", "questions")] == [1, 1, 1]
        server.call(
            "pensieve_resolve_question", id=int(ids["questions"][4:]), resolution="After a day"
        )
        assert server.call("pensieve_session_start")["questions"] == []
        assert server.call("pensieve_status")["counts"]["preference"] == 2
        assert "needs 'decision'" in server.text(
            "pensieve_remember", failed=True, type="decision", topic="x"
        )


WRITES = {
    "default": lambda text: ("remember", {"text": text}),
    "minimal": lambda text: ("cavemem_remember", {"text": text}),
    "cc-mem": lambda text: ("add_observation", {"type": "feature", "title": "T", "facts": [text]}),
    "pensieve": lambda text: ("pensieve_remember", {"type": "decision", "decision": text}),
}
READS = {
    "default": "recall",
    "minimal": "cavemem_recall",
    "cc-mem": "search",
    "pensieve": "pensieve_recall",
}


@pytest.mark.real
def test_what_one_set_writes_the_others_find_and_none_takes_a_secret(box):
    with ExitStack() as stack:
        # Bare `cavemem` on a pipe serves the minimal set.
        servers = {
            name: stack.enter_context(serve(box, () if name == "minimal" else tools(name)))
            for name in WRITES
        }
        for n, (name, write) in enumerate(WRITES.items()):
            tool, arguments = write(f"marker{n}")
            servers[name].call(tool, **arguments)
            for reader, tool in READS.items():
                assert f"marker{n}" in servers[reader].text(tool, query=f"marker{n}")
            for secret in (fakes.github_token(), fakes.card_number(), fakes.ssn()):
                tool, arguments = write(f"it is {secret}")
                assert secret not in servers[name].text(tool, failed=True, **arguments)
        assert servers["minimal"].call("cavemem_forget", id="mem_1")["forgotten"]
    assert len(box.texts()) == 3


@pytest.mark.real
def test_two_servers_writing_at_once_lose_nothing(box):
    def write(name):
        with serve(box) as server:
            return [server.call("remember", text=f"{name} {n}")["id"] for n in range(200)]

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(write, ["left", "right"])
    assert len({*first, *second}) == len(set(box.texts())) == 400


@pytest.mark.parametrize(
    ("name", "allowed", "asked"),
    [("cc-mem", "add_observation", "review_observation"), ("pensieve", "pensieve_remember", "pensieve_resolve_question"),
     ("default", "remember", "forget")],
)  # fmt: skip
def test_install_chooses_the_set_and_trusts_no_tool_that_deletes_or_reviews(
    box, name, allowed, asked
):
    box.cli("install", "--trust", "--tools", "minimal")
    box.cli("install", "--tools", name)
    rules = box.read(".claude/settings.json")["permissions"]["allow"]
    assert f"mcp__cavemem__{allowed}" in rules
    assert not {f"mcp__cavemem__{asked}", "mcp__cavemem__cavemem_recall"} & set(rules)
    assert (name in box.read(".claude.json")["mcpServers"]["cavemem"]["args"]) == (
        name != "default"
    )


PARENT = "import subprocess, time; print(subprocess.Popen(['cavemem', 'mcp']).pid, flush=True); time.sleep(60)"


@pytest.mark.real
def test_the_server_exits_when_its_parent_is_killed_though_stdin_stays_open(box):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT], env=box.env(), **pipes) as parent:
        server = psutil.Process(int(parent.stdout.readline()))
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=parent.stdin, flush=True)
        assert "jsonrpc" in parent.stdout.readline()
        parent.kill()
        eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
