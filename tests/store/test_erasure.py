"""An erasure is finished, whatever interrupts it, and reaches all that holds the text."""

import sqlite3
import sys
from contextlib import closing

import pytest

from cavemem.store import core
from support import stores

KILLED_AT = """
import os, sys
import cavemem
from cavemem.store import database
connect = database.sqlite3.connect
def traced(*args, **options):
    db = connect(*args, **options)
    db.set_trace_callback(lambda statement: sys.argv[1] in statement and os.kill(os.getpid(), 9))
    return db
database.sqlite3.connect = traced
cavemem.forget(1)
"""


@pytest.fixture
def secret(box):
    box.remember("The acquisition of Zanzibarco closes soon.")
    stores.fill(box, [f"filler {n} " * 30 for n in range(300)])


def holds_it(box):
    return b"zanzibar" in box.stored_bytes().lower()


@pytest.mark.parametrize("moment", ["'optimize'", "VACUUM", "wal_checkpoint"])
@pytest.mark.parametrize("command", ["status", "doctor", "forget mem_1"])
@pytest.mark.real
def test_the_next_command_finishes_an_erasure_that_was_killed(box, secret, moment, command):
    assert box.run([sys.executable, "-c", KILLED_AT, moment]).returncode == -9
    assert holds_it(box)
    box.cli(*command.split())
    assert not holds_it(box)
    box.cli("forget", "1", status=1)


def test_a_hook_leaves_a_pending_erasure_to_others(box, secret):
    box.run([sys.executable, "-c", KILLED_AT, "'optimize'"])
    box.session().prompt("meanwhile")
    assert holds_it(box)


def test_a_reader_delays_an_erasure_only_while_it_reads(box, secret, monkeypatch):
    monkeypatch.setattr(core, "LOCK_WAIT", 0.1)
    with closing(sqlite3.connect(box.data / "memory.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM records").fetchall()
        with stores.memory_of(box) as memory:
            assert "Another program is reading" in memory.forget(1)["warnings"][0]
        reader.execute("COMMIT")
        box.cli("status")
        assert not holds_it(box)


def test_a_damaged_record_leaves_none_of_its_words_in_the_index(box, secret):
    box.sql("UPDATE records SET text = CAST(replace(text, 'Zan', x'ffffff') AS TEXT) WHERE id = 1")
    box.cli("forget", "--matching", "acquisition", "--yes")
    assert not holds_it(box)
    assert box.search("filler")


def test_matching_finds_a_name_wherever_a_record_holds_it(box):
    box.remember("See the plan.", "--file", "clients/zanzibarco.md")
    box.session().shell("make", cwd=str(box.at("app/zanzibarco").project))
    with stores.memory_of(box) as memory:
        memory.summarize(None, "Worked.", key_files=["zanzibarco.py"])
        memory.summarize("other", "Tagged.", tags=["Zanzibarco"])
    box.session().shell("ls", "kept")
    assert box.json("forget", "--matching", "shell", "--yes") == {"forgotten": []}
    assert len(box.json("forget", "--matching", "zanzibarco", "--yes")["forgotten"]) == 4
    assert not holds_it(box)
    assert box.texts() == ["$ ls\nkept"]


def test_an_older_export_does_not_bring_back_a_summary_that_was_replaced(box):
    box.session("s").prompt("The acquisition of Zanzibarco closes soon.")
    with stores.memory_of(box) as memory:
        memory.summarize("s")
        box.cli("export", box.home / "old.jsonl")
        memory.summarize("s")
        memory.forget(1)
    box.cli("import", box.home / "old.jsonl")
    assert not holds_it(box)


def test_pruning_a_tenth_shrinks_the_file(box):
    stores.fill(box, [f"record {n} " * 30 for n in range(2000)])
    before = (box.data / "memory.db").stat().st_size
    box.configure(retention={"maxRecords": 1800})
    assert box.json("prune")["records"] == 200
    assert (box.data / "memory.db").stat().st_size < 0.93 * before
