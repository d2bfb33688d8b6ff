"""What one agent has noted in its own memory files reaches the others."""

import json
import re

import pytest

from support import fakes

NOTE = "The ledger tests need the wombat fixture."


def claude_file(box, text=NOTE, folder=None):
    slug = re.sub(r"\W|_", "-", str(folder or box.project))
    name = f".claude/projects/{slug}/memory/ledger.md"
    box.write(".claude.json", json.dumps({"projects": {str(box.project): {}}}))
    box.write(name.replace("ledger", "MEMORY"), "- [Ledger](ledger.md) — its tests\n")
    box.write(name, f"\ufeff---\r\nname: ledger\r\n---\r\n{text}\r\n")
    return box.home / name


def codex_file(box, text=NOTE):
    block = f"# Task Group: x\napplies_to: cwd={box.project}; reuse_rule=a\n## Task 1\n- done\n"
    box.write(".codex/memories/MEMORY.md", f"{block}## Reusable knowledge\n- {text}\n")
    return box.home / ".codex/memories/MEMORY.md"


def gemini_file(box, text=NOTE):
    box.write(".gemini/projects.json", json.dumps({"projects": {str(box.project): "app"}}))
    box.write(".gemini/tmp/app/memory/MEMORY.md", f"# Notes\n- {text}\n")
    return box.home / ".gemini/tmp/app/memory/MEMORY.md"


def told(box, ide, name):
    payload = {"session_id": name, "cwd": str(box.project), "source": "startup", "prompt": "Hi."}
    return box.hook(ide, "BeforeAgent" if ide == "gemini-cli" else "SessionStart", payload)


def notes(box):
    box.cli("import", "--history")
    return [text for (text,) in box.sql("SELECT text FROM records WHERE kind = 'agent_note'")]


@pytest.mark.parametrize(
    ("write", "author", "reader"),
    [
        (claude_file, "claude-code", "codex"),
        (codex_file, "codex", "gemini-cli"),
        (gemini_file, "gemini-cli", "claude-code"),
    ],
)
def test_a_note_reaches_the_others_and_follows_its_file(box, write, author, reader):
    path = write(box)
    written = path.read_bytes()
    assert notes(box) == notes(box) == [NOTE]
    assert f"- {author}: {NOTE}" in told(box, reader, "a")
    assert NOTE not in told(box, author, "b")
    assert path.read_bytes() == written
    write(box, "They need no fixture now.")
    assert NOTE not in told(box, reader, "c")
    assert notes(box) == ["They need no fixture now."]
    path.unlink()
    assert notes(box) == []


def test_a_note_of_an_unknown_project_waits_for_review(box):
    claude_file(box, folder="/gone/elsewhere")
    assert notes(box) == [NOTE]
    assert NOTE not in told(box, "codex", "a")
    box.cli("review", box.json("review")["records"][0]["id"], "confirm")
    assert NOTE in told(box, "codex", "b")


@pytest.mark.parametrize("what", ["note", "project"])
def test_a_forgotten_note_is_not_read_again(box, what):
    claude_file(box)
    assert notes(box) == [NOTE]
    box.cli("forget", *([1] if what == "note" else ["--project", box.project, "--yes"]))
    assert notes(box) == []
    assert b"wombat" not in box.stored_bytes()


@pytest.mark.parametrize("way", ["pause", "exclusion", "setting"])
def test_nothing_is_read_while_that_is_switched_off(box, way):
    box.remember("Something else.")
    if way == "pause":
        box.cli("pause")
        box.session().prompt("A moment passes.")
    elif way == "exclusion":
        box.configure(capture={"excludeProjects": ["app"]})
    else:
        box.configure(context={"agentNotes": False})
    claude_file(box)
    claude_file(box, folder="/gone/elsewhere")
    assert notes(box) == []


def test_a_note_is_redacted(box):
    codex_file(box, f"Deploy with {fakes.github_token()}.<private>aardvark</private>")
    (note,) = notes(box)
    assert note.startswith("Deploy with") and "aardvark" not in note
    assert fakes.github_token().encode() not in box.stored_bytes()
