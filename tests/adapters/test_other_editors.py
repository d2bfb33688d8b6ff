"""Kiro, Antigravity, VS Code and Gemini CLI, by payloads in the shapes that their sources show."""

import json

import pytest

ASKED = "Make the CSV importer skip blank rows."


def fire(box, ide, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(box.project)} | fields
    return box.hook(ide, event, payload)


def begin_task(box):
    session = box.session("earlier")
    session.prompt(ASKED)
    session.edit("importer.py")
    session.shell("pytest 2>&1", "1 failed", code=1)


@pytest.mark.parametrize(
    ("printed", "outcome", "code"),
    [
        ("Output:\nno errors\n\nExit Code: 2", "failed", 2),
        ("Output:\n1 failed before\n\nExit Code: 0\n", "ok", 0),
    ],
)
def test_kiros_editor_gives_the_exit_code_in_its_text(box, printed, outcome, code):
    call = {"tool_name": "execute_bash", "tool_input": {"command": "make"}}
    fire(box, "kiro", "PostToolUse", **call, tool_response=printed)
    stored = box.sql("SELECT fields ->> 'outcome', fields ->> 'exit_code' FROM records")
    assert stored == [(outcome, code)]


@pytest.mark.parametrize(("held", "outcome"), [("RATE = 2", "ok"), ("RATE = 1", "failed")])
def test_a_replacement_of_vs_code_counts_only_if_the_file_has_it(box, held, outcome):
    path = box.write("app/rates.py", held)
    edit = {"filePath": str(path), "oldString": "RATE = 1", "newString": "RATE = 2"}
    call = {"tool_name": "replace_string_in_file", "tool_input": edit, "tool_response": ""}
    fire(box, "vscode", "PostToolUse", **call)
    assert box.sql("SELECT fields ->> 'outcome' FROM records") == [(outcome,)]


def test_vs_code_gets_context_with_a_prompt_and_again_after_a_compaction(box):
    begin_task(box)
    assert ASKED in fire(box, "vscode", "UserPromptSubmit", prompt="continue")
    assert fire(box, "vscode", "UserPromptSubmit", prompt="Yes.") == ""
    fire(box, "vscode", "PreCompact")
    assert "cavemem-memory" in fire(box, "vscode", "UserPromptSubmit", prompt="Go on.")


def test_gemini_is_told_that_its_cli_has_escaped_the_brackets(box):
    begin_task(box)
    reply = json.loads(fire(box, "gemini-cli", "BeforeAgent", prompt="continue"))
    assert "&gt; stand for angle brackets" in reply["hookSpecificOutput"]["additionalContext"]


def test_antigravity_is_told_how_to_read_a_hand_off_again(box):
    begin_task(box)
    box.cli("install", "--ide", "antigravity")
    assert "handoff earlier" in box.cli("continue", "--in", "antigravity", "--dry-run").stdout
