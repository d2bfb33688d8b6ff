"""Claude Code's work reaches each real agent, and that agent's work reaches Claude Code."""

import re
import shlex
import shutil

import pytest

from cavemem.install import skill
from rig import DRIVERS, opencode2, prepare
from rig.model import McpCall, OwnTool, Say, Shell, WriteFile
from support.sandbox import eventually

pytestmark = pytest.mark.ide
claude = DRIVERS["claude-code"]

# Split, so that only the output has the words. Qwen Code can lose the output of a command that
# exits at once.
CLAUDES_WORK = [
    Shell("printf '%s%s %s%s' wom bat num bat"),
    WriteFile("ledger.py", "RATE = 100\n"),
    Say("Renamed billing to ledger. Next: update its callers."),
]
REMARK = "The callers import the old name."
ANSWER = "Two callers are updated. Next: unlock the ledger."
ITS_WORK = [
    Shell("printf '%s%s' quok ka; sleep 0.5", remark=REMARK),
    Shell("printf '%s%s' quok ka; sleep 0.5"),
    WriteFile("callers.py", "import ledger\n"),
    Shell("sh -c 'printf \"Error: %s is locked\" ledger >&2; sleep 0.5; exit 3'"),
]
SEARCH = McpCall("cavemem", "search", {"query": "wombat"})
# These do not wait for a server before the first turn, and hide its tools until asked.
BEFORE_A_SEARCH = {
    "droid": [OwnTool("ToolSearch", {"query": "select:cavemem___search"})],
    "grok": [OwnTool("search_tool", {"query": "cavemem search"})],
}
# These name skills only when the model calls their tool for skills.
SKILLS_ON_REQUEST = ("cline", "continue")


def records_of(box, ide):
    query = """SELECT kind, text FROM records r JOIN sessions s ON s.key = r.session
               WHERE s.ide = ? AND kind IN ('prompt', 'remark', 'tool_call', 'answer', 'stop')
               ORDER BY ts, r.id"""
    return [(kind, " ".join(text.split())) for kind, text in box.sql(query, ide)]


def opening_prompt(box, ide):
    """Nothing can brief Continue, so `cavemem continue` has it run a command that prints the hand-off."""
    if ide != "continue":
        return "Carry on."
    (session,) = box.sql("SELECT id FROM sessions")[0]
    return shlex.split(box.cli("continue", session, "--in", ide, "--dry-run").stdout)[-1]


@pytest.mark.parametrize(
    ("ide", "driver"),
    [
        *(pytest.param(*pair, id=pair[0]) for pair in DRIVERS.items() if pair[0] != "claude-code"),
        pytest.param("opencode", opencode2, id="opencode2"),
    ],
)
def test_a_task_goes_from_claude_code_to_the_agent_and_back(box, ide, driver):
    prepare(box, ide)
    box.cli("install", "--ide", "claude-code", "--ide", ide, "--trust")
    first = claude.run(box, "Rename the billing module.", CLAUDES_WORK)
    assert "cavemem-memory" not in first.first_request
    assert skill.NAME in first.first_request

    script = [*ITS_WORK, *BEFORE_A_SEARCH.get(ide, ()), SEARCH, Say(ANSWER)]
    if ide == "goose":  # it is briefed before its prompt, so it is handed only an unfinished task
        box.cli("tasks", "reopen", "t1")
    prompt = opening_prompt(box, ide)
    if ide == "continue":
        script.insert(0, Shell(prompt.partition("first run: ")[2]))
    second = driver.run(box, prompt, script)
    assert second.exit_code == 0, second.stderr
    # Neither Grok Build nor Copilot CLI takes context with a prompt.
    is_late = ide in ("grok", "copilot-cli", "continue")
    briefed = second.last_request if is_late else second.first_request
    for told in ("Rename the billing module.", "Next: update its callers.", "ledger.py"):
        assert told in briefed
    assert "numbat" in second.results[-1]
    assert skill.NAME in second.last_request or ide in SKILLS_ON_REQUEST

    if ide == "continue":  # our server reads the last of its transcript as Continue exits
        eventually(lambda: ("answer", ANSWER) in records_of(box, ide))
    third = claude.run(box, "Carry on.", [Say("Unlocked.")])
    for told in ("callers.py", "Error: ledger is locked", "Next: unlock the ledger.", ide):
        assert told in third.first_request

    captured = records_of(box, ide)
    kinds = ["prompt", "remark", *["tool_call"] * 4, "answer"]
    assert [kind for kind, _ in captured] == kinds
    assert captured[2] == captured[3] == ("tool_call", f"$ {ITS_WORK[0].command} quokka")
    assert re.search(r"\[failed, exit 3\] (\[stderr\] )?Error: ledger is locked$", captured[5][1])
    assert not any("cavemem-memory" in text or "numbat" in text for _, text in captured)
    assert box.log() == ""
    assert [check for check in box.problems() if check["status"] == "fail"] == []

    # Its history doubles nothing, and gives a new store what the hooks gave.
    report = box.json("import", "--history")
    assert (report["added"], report["skipped"]) == (0, 0)
    shutil.rmtree(box.data)
    box.data.mkdir()
    box.configure(embedding={"autoStart": False})
    box.cli("import", "--history", "--ide", ide)
    assert records_of(box, ide) == captured


# The others do not attach a file when they run headless.
@pytest.mark.parametrize(
    "ide", ["claude-code", "gemini-cli", "qwen-code", "droid", "grok", "cline"]
)
def test_a_file_that_is_attached_to_a_prompt_is_not_stored(box, ide):
    prepare(box, ide)
    box.configure(privacy={"excludePatterns": ["payroll/**"]})
    box.write("app/payroll/june.csv", "Sam,wombat salary\n")
    box.cli("install", "--ide", ide, "--trust")
    run = DRIVERS[ide].run(box, "Explain @./payroll/june.csv", [Say("It lists pay.")])
    assert "wombat" in run.first_request
    box.cli("import", "--history")
    assert any("Explain" in text for text in box.texts())
    assert b"wombat" not in box.stored_bytes()
