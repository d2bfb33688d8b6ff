"""Cursor, by payloads and transcripts in the shapes that its docs and public recordings show."""

import json
import re

import pytest

from cavemem_cursor import adapter, garbling
from support.transcripts import lines

ASKED = "Make the CSV importer skip blank rows."
CHINESE = "请把金额保留两位小数，并且更新文档。"


class Cursor:
    def __init__(self, box, id_="talk", **common):
        self.box, self.id, self.calls = box, id_, 0
        slug = re.sub(r"[^A-Za-z0-9]+", "-", str(box.project)).strip("-")
        self.folder = f".cursor/projects/{slug}/agent-transcripts/{id_}"
        self.common = {
            "conversation_id": id_,
            "cursor_version": "3.20.0",
            "workspace_roots": [str(box.project)],
            "transcript_path": str(box.home / self.folder / f"{id_}.jsonl"),
        } | common

    def fire(self, event, as_hook=None, **fields):
        payload = self.common | {"hook_event_name": event} | fields
        reply = self.box.at(".cursor").hook(*as_hook or ("cursor", event), payload)
        return json.loads(reply or "{}").get("additional_context", "")

    def prompt(self, text):
        return self.fire("beforeSubmitPrompt", prompt=text, generation_id=text)

    def tool(self, name, arguments, event="postToolUse", **fields):
        self.calls += 1
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": f"use {self.calls}x"}
        return self.fire(event, **call | fields)

    def write(self, path, **fields):
        self.tool("Write", {"file_path": str(path), "content": "new"}, **fields)

    def transcript(self, *entries, name=None):
        self.box.write(f"{self.folder}/{name or self.id}.jsonl", lines(entries))


def user(text, before=""):
    content = [{"type": "text", "text": f"{before}<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def agent(text, **calls):
    uses = [{"type": "tool_use", "name": name, "input": given} for name, given in calls.items()]
    return {"role": "assistant", "message": {"content": [{"type": "text", "text": text}, *uses]}}


def test_a_write_that_shares_its_id_with_a_read_is_kept_and_the_reads_size_is_not(box):
    cursor, path = Cursor(box), box.project / "importer.py"
    size = json.dumps({"file_path": str(path), "content_length": 91})
    cursor.tool("Read", {"file_path": str(path)}, tool_use_id="same", tool_output=size)
    for _ in range(2):
        cursor.write(path, tool_use_id="same")
    assert box.texts() == ["Read importer.py", "Write importer.py\nnew"]


def test_work_in_a_second_root_gives_that_project_a_hand_off(box):
    api = box.repository("api")
    cursor = Cursor(box, workspace_roots=[str(box.project), str(api.project)])
    cursor.prompt(ASKED)
    cursor.write(api.project / "importer.py")
    told = api.session().prompt("continue")
    assert ASKED in told
    assert "importer.py" in told


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_subagent_is_joined_to_its_parent(box, has_transcript):
    parent = Cursor(box)
    parent.prompt(ASKED)
    if has_transcript:
        parent.transcript(user("Edit it."), name="subagents/helper")
        Cursor(box, "other").prompt("Which version is this?")
    Cursor(box, "helper", transcript_path=None).write(box.project / "importer.py")
    query = "SELECT s.id FROM records r JOIN sessions s ON s.key = session WHERE kind = 'tool_call'"
    assert box.sql(query) == [("talk",)]
    assert ASKED in box.cli("handoff", "talk").stdout


@pytest.mark.parametrize("as_hook", [None, ("claude-code", "Stop")])
def test_the_prompt_and_the_answer_that_no_hook_brings_come_from_the_transcript(box, as_hook):
    cursor = Cursor(box)
    cursor.write(box.project / "importer.py")
    cursor.transcript(user(ASKED), agent("Blank rows are skipped now."))
    for _ in range(2):
        cursor.fire("stop", as_hook, status="completed")
    assert box.texts() == [ASKED, "Write importer.py\nnew", "Blank rows are skipped now."]


@pytest.mark.parametrize(
    ("status", "error", "stored"),
    [
        ("aborted", "", "interrupted"),
        ("error", "Rate limit", "usage limit"),
        ("error", "", "error"),
    ],
)
def test_a_turn_that_ends_badly_is_marked(box, status, error, stored):
    cursor = Cursor(box)
    cursor.prompt(ASKED)
    cursor.transcript(user(ASKED), {"type": "turn_ended", "status": status, "error": error})
    cursor.fire("stop", status=status)
    assert box.texts() == [ASKED, stored]


def test_a_failure_brings_its_known_fix(box):
    error = "ModuleNotFoundError: No module named 'yaml'"
    earlier = box.session()
    earlier.shell("python load.py", error, code=1)
    earlier.shell("pip install pyyaml")
    earlier.shell("python load.py", "loaded")
    failure = {"event": "postToolUseFailure", "error_message": error, "failure_type": "error"}
    assert "pyyaml" in Cursor(box).tool("Shell", {"command": "python load.py"}, **failure)


@pytest.mark.parametrize("why", [{"failure_type": "permission_denied"}, {"is_interrupt": True}])
def test_a_refused_command_is_no_failed_check(box, why):
    Cursor(box).tool(
        "Shell", {"command": "pytest"}, "postToolUseFailure", error_message="No", **why
    )
    assert box.sql("SELECT fields ->> 'outcome' FROM records") == [("declined",)]


def test_the_hand_off_comes_with_the_prompt_since_the_start_may_be_lost(box):
    earlier = box.session()
    earlier.prompt(ASKED)
    for name in ("importer.py", "reader.py", "test_importer.py"):
        earlier.edit(name)
    earlier.end()
    cursor = Cursor(box)
    cursor.fire("sessionStart")
    told = cursor.prompt("continue")
    assert f"> {ASKED}" in told
    assert "reader.py" in told


def test_a_transcript_gives_its_own_times_and_none_of_our_calls(box):
    sent = "<timestamp>Monday, Sep 7, 2026, 3:04 PM (UTC+2)</timestamp>\n"
    ours = {"server": "user-cavemem", "toolName": "remember", "arguments": {"text": "wombat"}}
    theirs = {"server": "user-docs", "toolName": "lookup", "arguments": {"topic": "csv"}}
    Cursor(box).transcript(
        user(ASKED, sent), agent("", CallMcpTool=ours), agent("", CallMcpTool=theirs)
    )
    box.cli("import", "--history")
    assert box.json("sessions")["sessions"][0]["started_at"].startswith("2026-09-07T13:04")
    assert "MCP:lookup" in box.texts()[1]
    assert b"wombat" not in box.stored_bytes()


@pytest.mark.parametrize(
    ("given", "mended"),
    [
        ("/c:/Users/dev/a.py", "C:/Users/dev/a.py"),
        ("/home/dev/a.py", "/home/dev/a.py"),
        ("/c:/" + "文档".encode().decode("gbk"), "C:/文档"),
        ("/home/" + "Zoë".encode().decode("cp1252"), "/home/Zoë"),
        ("/home/Zoë/文档", "/home/Zoë/文档"),
    ],
)
def test_paths_are_mended(given, mended):
    assert garbling.path(given) == mended


def test_text_that_lost_bytes_in_a_chinese_code_page_is_taken_from_the_transcript(box):
    cursor, asked = Cursor(box), f"{CHINESE} 好 ok"
    cursor.transcript(user(asked))
    cursor.prompt(asked.encode().decode("gbk", "replace"))
    Cursor(box, "sound").prompt(CHINESE)
    assert box.texts() == [asked, CHINESE]


@pytest.mark.parametrize(
    ("present", "chosen"), [(["agent"], "agent"), (["agent", "cursor-agent"], "cursor-agent")]
)
def test_the_cli_is_found_under_either_name(box, monkeypatch, present, chosen):
    for name in present:
        box.write(f"bin/{name}", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(box.home / "bin"))
    assert adapter.cavemem_ide().launch("Go on.") == (chosen, "Go on.")
