"""What is forgotten stays forgotten, whatever arrives later and however it is worded."""

import os
import shutil
import time

import pytest

from cavemem.base import clock
from compatibility.record import FORMATS
from faults.machines import skewed
from support import stores
from support.mcp_client import serve
from support.transcripts import Claude

OFFER = "Draft the offer for Acme at 42 per seat."


def compact(session, summary):
    session.fire("PostCompact", compact_summary=summary)


def holds(box, text):
    return text.lower().encode() in box.stored_bytes().lower()


def test_an_upgrades_backup_goes_with_the_first_forget(box):
    shutil.copy(FORMATS / "1" / "memory.db", box.data)
    done = box.json("forget", "--matching", "one cent off", "--all-projects", "--yes")
    assert done["deleted_backups"] == [str(box.data / "memory.db.v1.bak")]
    assert not holds(box, "one cent off")


def test_an_upgrades_backup_goes_with_redact_even_if_nothing_matches(box):
    shutil.copy(FORMATS / "2" / "memory.db", box.data)
    assert box.json("redact", "--yes")["backups"] == [str(box.data / "memory.db.v2.bak")]
    assert not list(box.data.glob("*.bak"))


@pytest.mark.parametrize("use", [lambda box: box.cli("status"), lambda box: box.session().start()])
@pytest.mark.parametrize(("days", "is_kept"), [(13, True), (15, False)])
def test_an_upgrades_backup_is_kept_for_two_weeks(box, use, days, is_kept):
    shutil.copy(FORMATS / "2" / "memory.db", box.data)
    box.cli("status")
    backup = box.data / "memory.db.v2.bak"
    os.utime(backup, (time.time() - days * 86_400,) * 2)
    use(box)
    assert backup.exists() == is_kept


def test_a_damaged_store_goes_only_if_it_holds_the_record(box):
    box.remember("Acme wants a discount.")
    damaged = box.write(".cavemem/memory.db.damaged-1-1.bak", (box.data / "memory.db").read_bytes())
    box.cli("forget", box.remember("Written after the repair."))
    assert damaged.exists()
    box.cli("forget", "1")
    assert not holds(box, "Acme")


def test_the_log_and_broken_spool_files_are_cleaned_too(box):
    box.remember("Zanzibarco überweist the money on Friday.")
    entry = '{"ts": "t", "level": "error", "source": "hook", "message": "%s"}\n'
    box.write(".cavemem/logs/cavemem.log", entry % "KeyError: Zanzibarco" + entry % "disk full")
    box.write(
        ".cavemem/spool/main/1.event.damaged", '{"text": "Zanzibarco \\u00fcberweist the money'
    )
    other = box.write(".cavemem/spool/main/2.event.damaged", '{"text": "Something else')
    box.cli("forget", "1")
    assert not holds(box, "Zanzibarco")
    assert "disk full" in box.log()
    assert other.exists()


def test_a_summary_that_quotes_the_prompt_goes_and_is_reported(box):
    session = box.quick_session()
    session.prompt(f"{OFFER} Keep it short.")
    session.answer("The draft of the offer for Acme is short: per seat, 42.")
    compact(session, f"The user said: {OFFER} Keep it short.")
    assert box.json("forget", "1") == {"forgotten": ["mem_1"], "summaries": ["mem_3"]}
    assert not holds(box, OFFER)
    assert box.texts() == ["The draft of the offer for Acme is short: per seat, 42."]


def test_a_later_summary_does_not_bring_it_back(box):
    session, other = box.quick_session(), box.quick_session()
    session.prompt("Remind Dana of her overdue loan.")
    box.cli("forget", "1")
    compact(session, "She owes money, and Dana is to be told.")
    compact(other, "Another session's summary.")
    assert box.texts() == ["Another session's summary."]


@pytest.mark.parametrize("when", ["before", "after"])
def test_the_summaries_of_a_session_that_continued_it_go_too(box, when):
    first, second = box.quick_session("first"), box.quick_session("second")
    first.prompt(OFFER)
    first.edit("offer.md")
    first.end()
    second.prompt("continue")
    second.edit("terms.md")
    second.fire("PreCompact")
    if when == "before":
        compact(second, "A deal with Acme is being written up.")
    box.cli("forget", "--session", "first", "--yes")
    compact(second, "A deal with Acme is being written up.")
    assert not holds(box, "Acme")
    assert "terms.md" in box.cli("load-context").stdout


def test_it_reaches_an_heir_though_the_session_between_them_was_forgotten_first(box):
    for name, prompt in {"first": OFFER, "second": "continue", "third": "continue"}.items():
        session = box.quick_session(name)
        session.prompt(prompt)
        session.edit(f"{name}.md")
        session.fire("PreCompact")
        session.end()
    box.cli("forget", "--session", "second", "--yes")
    box.cli("forget", "1")
    assert not holds(box, "Acme")


def test_a_session_that_was_briefed_loses_only_the_summaries_that_may_retell_it(box):
    note = box.remember("Zanzibarco is the client.")
    quoting, silent = box.quick_session(), box.quick_session()
    for session in (quoting, silent):
        assert "Zanzibarco" in session.start()
    compact(quoting, "We work for Zanzibarco.")
    compact(silent, "The parser was rewritten.")
    box.cli("forget", note)
    compact(silent, "The parser was rewritten for Zanzibarco.")
    assert box.texts() == ["The parser was rewritten."]


@pytest.mark.parametrize("what", [["--session", "s1"], ["--project", "app"]])
@pytest.mark.parametrize("was_captured", [True, False])
def test_what_was_only_in_the_transcript_is_never_imported(box, what, was_captured):
    Claude(box, "s1", live=True).user("What does Acme pay?").says("It is 42 per seat.").at_rest()
    Claude(box.repository("other"), "s2").user("Tune the cache.").at_rest()
    if was_captured:
        box.quick_session("s1").prompt("What does Acme pay?")
    box.cli("forget", *what, "--yes")
    box.cli("import", "--history")
    assert box.texts() == ["Tune the cache."]
    assert box.sql("SELECT id FROM sessions") == [("s2",)]


@pytest.mark.parametrize("hooks_name_the_transcript", [True, False])
def test_nor_does_it_return_in_a_summary_of_a_session_that_was_not_known(
    box, hooks_name_the_transcript
):
    transcript = Claude(box, "s1", live=True).user("What does Acme pay?").says("It is 42 per seat.")
    box.cli("forget", "--project", "app", "--yes")
    session, path = box.quick_session("s1"), str(transcript.path) * hooks_name_the_transcript
    session.fire("PreCompact", transcript_path=path)
    compact(session, "Acme pays 42.")
    if not hooks_name_the_transcript:
        box.cli("import", "--history")
    assert not holds(box, "Acme")


def test_work_after_the_forget_is_kept_even_if_the_clock_is_set_back(box):
    transcript, session = Claude(box, "s1", live=True), box.quick_session("s1")
    transcript.user("Before.")
    box.cli("forget", "--project", "app", "--yes")
    transcript.user("Imported afterwards.").at_rest()
    with skewed(-clock.HOUR):
        session.prompt("Captured afterwards.")
    box.cli("import", "--history")
    assert box.texts() == ["Captured afterwards.", "Imported afterwards."]


def test_a_transcript_without_times_stays_out_when_it_grows(box):
    line = '{"role": "user", "message": {"content": [{"type": "text", "text": "%s"}]}}\n'
    folder = str(box.project).strip("/").replace("/", "-").replace(" ", "-").replace("_", "-")
    box.cli("forget", "--session", "c1", "--yes")
    for name, text in {"c1": "Acme pays 42.", "c2": "Tune the cache."}.items():
        box.write(f".cursor/projects/{folder}/agent-transcripts/{name}/{name}.jsonl", line % text)
    box.cli("import", "--history")
    assert box.texts() == ["Tune the cache."]


@pytest.mark.parametrize("what", [["--session", "s1"], ["--project", "app"]])
def test_the_tombstone_travels_by_export_and_an_old_export_brings_nothing_back(box, what):
    laptop = box.with_env(CAVEMEM_DB_PATH=str(box.home / "laptop" / "memory.db"))
    box.session("s1").prompt("Acme is on the desk.")
    laptop.session("s1").prompt("Acme is only on the laptop.")
    laptop.repository("other").session("s2").prompt("Tune the cache.")
    old = laptop.cli("export", "-").stdout
    box.cli("forget", *what, "--yes")
    laptop.cli("import", "-", stdin=box.cli("export", "-").stdout)
    for machine in (box, laptop):
        machine.cli("import", "-", stdin=old)
        exported = machine.cli("export", "-").stdout
        assert "Tune the cache." in exported
        assert "Acme" not in exported
        assert '"s1"' not in exported


@pytest.mark.parametrize("kind", ["decision", "rule"])
def test_what_it_had_replaced_stays_deprecated_until_it_is_restored(box, kind):
    if kind == "decision":
        first = box.remember("Deploy straight to production.", "--type", kind, "--topic", "deploy")
        second = box.remember("Deploy through staging.", "--type", kind, "--topic", "deploy")
    else:
        for order in (
            "Always deploy straight to production.",
            "Never deploy straight to production.",
        ):
            session = box.quick_session()
            session.prompt(order)
            session.answer("Understood.")
        first, second = (id_ for (id_,) in box.sql("SELECT id FROM records WHERE kind = 'rule'"))
    old = box.cli("export", "-").stdout
    assert "--restore" in box.json("forget", second)["warnings"][0]
    box.cli("import", "-", stdin=old)
    assert box.json("notes")["records"] == []
    box.cli("edit", first, "--restore")
    assert "straight to production" in box.json("notes")["records"][0]["content"]


@pytest.mark.parametrize("agents", [1, 2])
def test_a_sessions_notes_go_with_it_in_every_version(box, agents):
    session = box.quick_session("s1")
    for one in [session, box.quick_session("s2")][
        :agents
    ]:  # with two, the server cannot tell them apart
        one.prompt("Hello.")
    with serve(box) as server:
        for note in (
            {"text": "Acme is the client.", "scope": "global"},
            {"text": "Acme pays 24 per seat."},
        ):
            saved = server.text("remember", **note)
            session.tool("mcp__cavemem__remember", note, [{"type": "text", "text": saved}])
    box.cli("edit", saved.split('"')[3], "Acme pays 42 per seat.")
    box.remember("My own note.")
    box.cli("forget", "--session", "s1", "--yes")
    assert not holds(box, "Acme")
    assert "My own note." in box.texts()


@pytest.mark.parametrize("what", [["--matching", "Acme", "--all-projects"], ["--session", "s1"]])
def test_it_reaches_a_project_with_a_store_of_its_own(box, what):
    shop = box.repository("shop")
    shop.cli("init")
    shop.session("s1").prompt("Acme wants a discount.")
    assert "1 record?" in box.cli("forget", *what, stdin="y\n").stderr
    assert b"Acme" not in (shop.project / ".cavemem" / "memory.db").read_bytes()


def test_a_summary_does_not_store_a_private_span(box):
    session = box.quick_session()
    compact(session, "Nothing private yet.")
    session.prompt("Book the venue. <private>The budget is 90,000 euros.</private>")
    compact(session, "A venue is to be booked for 90,000 euros.")
    assert [text.strip() for text in box.texts()] == ["Nothing private yet.", "Book the venue."]


def test_a_summary_does_not_store_what_was_typed_during_a_pause(box):
    session, idle = box.quick_session(), box.quick_session()
    box.cli("pause")
    session.prompt("Draft the dismissal of Sam.")
    box.cli("resume")
    compact(session, "Sam is to be dismissed.")
    compact(idle, "It did nothing during the pause.")
    assert box.texts() == ["It did nothing during the pause."]


def test_an_imported_summary_stores_neither(box):
    private, paused = Claude(box, "s1", live=True), Claude(box, "s2", live=True)
    private.user("<private>The budget is 90,000 euros.</private>")
    box.cli("pause")
    paused.user("Draft the dismissal of Sam.")
    box.cli("resume")
    for transcript in (private, paused, Claude(box, "s3", live=True)):
        name = transcript.common["sessionId"]
        transcript.user(f"The summary of {name}.", isCompactSummary=True).at_rest()
    box.cli("import", "--history")
    assert box.texts() == ["The summary of s3."]


def test_an_export_is_restored_whole_though_it_has_tombstones(box):
    box.session("old").prompt("Forgotten with the project.")
    earlier = box.repository("app-before-its-move")
    earlier.session("kept").prompt("Older than the tombstone.")
    box.cli("forget", "--project", "app", "--yes")
    box.cli("project", "merge", earlier.project)
    restored = box.with_env(CAVEMEM_DB_PATH=str(box.home / "restored.db"))
    restored.cli("import", "-", stdin=box.cli("export", "-").stdout)
    with stores.memory_of(box) as memory:
        assert len(restored.search("tombstone")) == len(memory.search("tombstone")) == 1
