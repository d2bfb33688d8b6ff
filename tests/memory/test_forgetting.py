import sqlite3
from contextlib import closing

from support import stores
from support.work import fix_rounding


def test_a_summarised_record_is_gone_from_everything_and_stays_gone(box):
    session = box.session("s")
    session.prompt("The acquisition of Zanzibarco closes soon.")
    fix_rounding(session)
    stores.fill(box, [f"filler {n} " * 30 for n in range(300)])
    with stores.memory_of(box) as memory:
        assert "Zanzibarco" in memory.summarize("s")["request"]
        memory.summarize("s", "Fixed rounding. We also talked of Zanzibarco.")
        memory.summarize("s")
    session.fire(
        "PostCompact", compact_summary="<summary>Totals are fixed.\nzanzibarco was named.</summary>"
    )
    box.cli("export", box.home / "before.jsonl")
    box.write(
        ".cavemem/spool/main/1.json.damaged", '["The acquisition of Zanzibarco closes soon.", '
    )
    backup = box.write(".cavemem/memory.db.v1.bak", "")
    with closing(sqlite3.connect(box.data / "memory.db")) as idle_server:
        idle_server.execute("SELECT 1 FROM records").fetchall()
        assert box.json("forget", "1")["deleted_backups"] == [str(backup)]
        assert b"zanzibar" not in box.stored_bytes().lower()
    box.cli("import", box.home / "before.jsonl")
    assert b"zanzibar" not in box.stored_bytes().lower()
    summaries = " ".join(
        text for (text,) in box.sql("SELECT text FROM records WHERE kind = 'summary'")
    )
    for kept in ("Fixed rounding.", "Invoice totals are one cent off"):
        assert kept in summaries


def test_what_waits_in_the_spool_is_forgotten_too_and_not_imported_again(box):
    file = stores.write_jsonl(box, stores.rows(box, ["an imported Zanzibarco", "other"]))
    box.cli("import", file)
    with stores.write_lock(box):
        box.session().prompt("a spooled ZANZIBARCO")
    assert (
        "2 records?" in box.cli("forget", "--matching", "zanzibarco", stdin="n\n", status=1).stderr
    )
    assert len(box.texts()) == 3
    box.cli("forget", "--matching", "zanzibarco", stdin="y\n")
    box.cli("import", file)
    assert box.texts() == ["other"]
    assert b"zanzibar" not in box.stored_bytes().lower()


def test_by_session_and_by_project(box):
    other = box.repository("quokka-client")
    box.session("one").prompt("first")
    box.session("two").prompt("second")
    other.session().prompt("third")
    other.remember("global", "--global")
    box.cli("forget", "--session", "one", "--yes")
    box.cli("forget", "--project", "quokka-client", "--yes")
    assert box.texts() == ["second", "global"]
    assert box.sql("SELECT id FROM sessions") == [("two",)]
    assert b"quokka" not in box.stored_bytes()


def test_a_mistake_deletes_nothing(box):
    id_ = box.remember("kept")
    box.cli("forget", id_, "mem_99", status=1)
    for args in ([], ["--matching", " ", "--yes"], ["--matching", "", "--project", "app", "--yes"]):
        box.cli("forget", *args, status=2)
    assert box.texts() == ["kept"]
