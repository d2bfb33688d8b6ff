"""Work done in one real IDE reaches the model in the next."""

import pytest

from rig import DRIVERS
from rig.model import McpCall, Say, Shell, WriteFile

pytestmark = pytest.mark.ide
RING = list(zip(DRIVERS, [*DRIVERS][1:] + [*DRIVERS][:1], strict=True))


@pytest.mark.parametrize(("writer", "reader"), RING)
def test_the_next_ide_is_briefed_and_can_search(box, writer, reader):
    box.cli("install", "--ide", writer, "--ide", reader, "--trust")
    work = [
        # Split, so that only the output has the words. Qwen Code can lose the output of a command
        # that exits at once.
        Shell("printf '%s%s %s%s' wom bat num bat; sleep 0.5"),
        WriteFile("notes.txt", "rates are in cents\n"),
        Shell("sh -c 'echo Error: ledger is locked; sleep 0.5; exit 3'"),
        Say("Renamed billing to ledger. Next: update its callers."),
    ]
    first = DRIVERS[writer].run(box, "Rename the billing module.", work)
    assert first.exit_code == 0, first.stderr
    assert "cavemem-memory" not in first.first_request

    search = McpCall("cavemem", "search", {"query": "wombat"})
    second = DRIVERS[reader].run(box, "Carry on.", [search, Say("Updated the callers.")])
    assert second.exit_code == 0, second.stderr
    for told in ("Rename the billing module.", "Renamed billing to ledger.", "notes.txt", writer,
                 "Error: ledger is locked", "Next: update its callers."):  # fmt: skip
        assert told in second.first_request
    assert "numbat" in second.results[0]

    stored = box.sql(
        "SELECT s.ide, r.kind FROM records r JOIN sessions s ON s.key = r.session ORDER BY ts"
    )
    kinds = ["prompt", "tool_call", "tool_call", "tool_call", "answer"]
    assert stored == [(writer, kind) for kind in kinds] + [(reader, "prompt"), (reader, "answer")]
    assert not any("cavemem-memory" in text for text in box.texts())
    assert box.log() == ""
    assert [check for check in box.problems() if check["status"] == "fail"] == []


@pytest.mark.parametrize(("writer", "reader"), [("claude-code", "codex"), ("codex", "gemini-cli")])
def test_a_decision_that_the_model_remembers_leads_the_next_ides_first_request(box, writer, reader):
    box.cli("install", "--ide", writer, "--ide", reader, "--trust")
    decision = {"text": "Use Postgres for the queue", "type": "decision", "topic": "queue"}
    first = DRIVERS[writer].run(
        box, "Pick one.", [McpCall("cavemem", "remember", decision), Say("Picked.")]
    )
    assert "mem_" in first.results[0]
    request = DRIVERS[reader].run(box, "Set the queue up.", [Say("Done.")]).first_request
    assert request.index("Use Postgres for the queue") < request.index("Pick one.")
    assert box.sql(
        "SELECT s.ide FROM records r JOIN sessions s ON s.key = r.session WHERE topic = 'queue'"
    ) == [(writer,)]


@pytest.mark.parametrize("ide", ["claude-code", "codex", "gemini-cli", "opencode"])
def test_a_prompt_brings_its_note_and_a_repeated_error_its_fix(box, ide):
    box.cli("install", "--ide", ide, "--trust")
    box.configure(context={"briefing": False})
    box.remember("The ledger export needs the quokka profile.")
    box.write("app/check.sh", 'test -f ready.flag || { echo "Error: no flag (pid $$)"; exit 1; }')
    check = Shell("sh check.sh")
    DRIVERS[ide].run(
        box, "Get the check to pass.", [check, Shell("touch ready.flag"), check, Say("Done.")]
    )
    (box.project / "ready.flag").unlink()
    again = DRIVERS[ide].run(
        box, "Which profile does the ledger export need?", [check, Say("Seen.")]
    )
    assert "quokka profile" in again.first_request
    assert "touch ready.flag" not in again.first_request
    assert "touch ready.flag" in again.last_request


@pytest.mark.parametrize("ide", DRIVERS)
def test_a_transcript_gives_what_the_hooks_gave_and_doubles_nothing(box, ide):
    def work():
        steps = [
            Shell("echo one; sleep 0.5"),  # or Qwen Code may lose the output
            Shell("echo one; sleep 0.5"),
            WriteFile("notes.txt", "hi\n"),
            Shell("ls missing || { sleep 0.5; exit 2; }"),
        ]
        DRIVERS[ide].run(box, "Do the chores.", [*steps, Say("The chores are done.")])
        (box.project / "notes.txt").unlink()

    def stored():
        return [
            (kind, text.strip())
            for kind, text in box.sql("SELECT kind, text FROM records ORDER BY ts, id")
        ]

    box.session().prompt("Earlier work, so that something is injected.")
    box.cli("install", "--ide", ide, "--trust")
    work()
    hooked = stored()
    report = box.json("import", "--history", "--ide", ide)
    assert (report["added"], report["known"], report["skipped"]) == (0, 6, 0)
    box.cli("uninstall", "--ide", ide)
    work()
    box.cli("import", "--history")
    assert stored() == hooked + hooked[1:]
