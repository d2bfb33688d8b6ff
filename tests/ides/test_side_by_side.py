"""One agent writes, another reviews, and the first hears of it."""

import re

import pytest

from rig import DRIVERS, claude_code, codex, opencode2, prepare
from rig.model import McpCall, Say, Shell, WriteFile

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


def review(box):
    """Another session reviews. Returns the prompt with which the user comes back."""
    reviewer = box.quick_session("reviewer")
    reviewer.prompt("Review the uncommitted change.")
    reviewer.answer(REVIEW)
    return "Address what was found."


RESUMING = {
    "codex": ["resume", "--last"],
    "gemini-cli": ["--resume", "latest"],
    "opencode": ["--continue"],
    "kilo": ["--continue"],
    "qwen-code": ["--continue"],
    "pi": ["--continue"],
    "hermes": ["--resume", "{session}"],
    "kimi": ["--continue"],
    "copilot-cli": ["--continue"],
    "grok": ["--always-approve", "--continue"],
}


@pytest.mark.parametrize(
    ("ide", "driver"),
    [
        *(pytest.param(ide, DRIVERS[ide], id=ide) for ide in RESUMING),
        pytest.param("opencode", opencode2, id="opencode2"),
    ],
)
def test_each_agents_session_hears_of_a_review(box, ide, driver):
    prepare(box, ide)
    box.cli("install", "--ide", ide, "--trust")
    driver.run(box, "Write the parser.", [WriteFile("parser.py", "ROWS = 1"), Say("Written.")])
    ((session,),) = box.sql("SELECT id FROM sessions WHERE worked_at")
    flags = [flag.format(session=session) for flag in RESUMING[ide]]
    run = driver.run(box, review(box), [Shell("sleep 0.5"), Say("Mended.")], flags)
    assert run.exit_code == 0, run.stdout + run.stderr
    assert box.sql("SELECT id FROM sessions WHERE worked_at AND ide = ?", ide) == [(session,)]
    heard = run.last_request if ide == "grok" else run.first_request
    assert "The parser drops the last row." in heard and "quokka" not in heard
    # It takes nothing with a prompt, so it is briefed again when it is resumed.
    assert "Since you last heard" in heard or ide == "copilot-cli"


@pytest.mark.parametrize("ide", ["cline", "droid"])  # neither can be resumed headless and offline
def test_an_agent_that_stays_open_hears_of_a_review(box, ide):
    prepare(box, ide)
    box.cli("install", "--ide", ide, "--trust")
    script = [
        WriteFile("parser.py", "ROWS = 1"),
        Say("Written."),
        Shell("sleep 0.5"),
        Say("Mended."),
    ]
    run = DRIVERS[ide].run(box, "Write the parser.", script, later=lambda: review(box))
    assert run.has_answered, run.stdout
    assert run.last_request.count("Answered: The parser drops the last row.") == 1
