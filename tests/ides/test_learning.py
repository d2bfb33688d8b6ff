"""What is learned in Claude Code reaches Codex's model, and Claude Code serves as the model."""

import json
import re
import shlex

import pytest

from rig import claude_code, codex
from rig.model import Say, Shell
from support.sandbox import eventually

pytestmark = pytest.mark.ide
LESSON = "Run the linter before each commit."


def reply(box):
    ((id_,),) = box.sql("SELECT id FROM records WHERE kind = 'prompt'")
    quotes = [{"id": id_, "text": "lint before you"}]
    return json.dumps({"lessons": [{"text": LESSON, "quotes": quotes}]})


def test_a_lesson_and_a_memory_file_of_claude_code_reach_codex(box):
    box.cli("install", "--ide", "claude-code", "--ide", "codex", "--trust")
    box.configure(embedding={"autoStart": True, "provider": "none"})
    slug = re.sub(r"\W|_", "-", str(box.project))
    box.write(f".claude/projects/{slug}/memory/ledger.md", "The tests need the wombat fixture.")
    try:
        claude_code.run(box, "please lint before you commit", [Say("I will.")])
        assert list((box.home / ".claude/projects" / slug).glob("*.jsonl"))
        eventually(lambda: any("wombat" in text for text in box.texts()))
        prompt = shlex.split(box.cli("distill", "--in", "claude-code", "--dry-run").stdout)[-1]
        digest, apply = re.findall(r"`(.*?)`", prompt)[:2]
        script = [Shell(digest), Shell(f"{apply} <<'END'\n{reply(box)}\nEND"), Say("Review them.")]
        program = ("cavemem", "distill", "--in", "claude-code", "--")
        run = claude_code.run(box, "", script, program=program)
        assert "please lint before you commit" in run.results[0]
        assert sum("lint before you" in text for text in box.texts()) == 1
        box.cli("review", box.json("review")["records"][0]["id"], "confirm")
        request = codex.run(box, "Add a ledger.", [Say("Added.")]).first_request
    finally:
        box.cli("stop")
    assert LESSON in request and "claude-code: The tests need the wombat fixture." in request


def test_the_provider_offers_no_tools_expands_no_file_and_is_not_captured(box):
    box.cli("install", "--trust")
    box.write("private.txt", "aardvark")
    box.session().prompt(
        f'lint before you commit, see @"{box.home}/private.txt" and @~/private.txt'
    )
    box.configure(llm={"provider": "claude-code"})
    with claude_code.as_a_text_model(box, reply(box)) as (served, requests):
        assert served.json("distill")["pending"] == 1
    (request,) = requests
    assert not request.get("tools")
    assert "private.txt" in json.dumps(request) and "aardvark" not in json.dumps(request)
    assert box.sql("SELECT count(*) FROM sessions") == [(1,)]
    assert not list(box.home.glob(".claude/projects/*/*.jsonl"))
