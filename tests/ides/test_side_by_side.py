"""One agent writes, another reviews, and the first hears of it."""

import re

import pytest

from rig import claude_code, codex
from rig.model import McpCall, Say, WriteFile

pytestmark = pytest.mark.ide
REVIEW = "The parser drops the last row. " + "There is more to say. " * 60 + "Mind the quokka."


def test_claude_code_edits_codex_reviews_and_the_same_session_gets_the_review(box):
    box.cli("install", "--ide", "claude-code", "--ide", "codex", "--trust")
    claude_code.run(box, "Write the parser.", [WriteFile("parser.py", "ROWS = 1"), Say("Written.")])
    codex.run(box, "Review the uncommitted change.", [Say(REVIEW)])
    ((id_,),) = box.sql("SELECT id FROM records WHERE text = ?", REVIEW)
    script = [McpCall("cavemem", "get_observations", {"ids": [id_]}), Say("Mended.")]
    run = claude_code.run(box, "Address what Codex found.", script, ["--continue"])
    assert re.search(
        rf"codex, .*Answered: The parser drops the last row.*\(#{id_}\)", run.first_request
    )
    assert "quokka" not in run.first_request and "quokka" in run.results[0]
