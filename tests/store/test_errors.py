"""Whatever SQLite does, callers get a CavememError that names the cause."""

import sqlite3
import sys

import pytest

import cavemem
from cavemem.store import core, database
from support import stores
from support.programs import require
from support.sandbox import REPOSITORY
from support.work import fix_rounding

OLD_SQLITE = REPOSITORY / ".tools" / "sqlite" / "lib"


@pytest.fixture
def in_the_project(box, monkeypatch):
    monkeypatch.chdir(box.project)
    monkeypatch.setattr(core, "LOCK_WAIT", 0.05)


def test_a_locked_store(box, in_the_project):
    id_ = cavemem.remember("kept")["id"]
    with stores.write_lock(box):
        for call in (lambda: cavemem.remember("late"), lambda: cavemem.forget(id_)):
            with pytest.raises(cavemem.CavememError, match="locked by another program"):
                call()
        assert cavemem.recover(id_) == {"text": "kept"}


def test_a_file_that_is_no_database(box, in_the_project):
    box.write(".cavemem/memory.db", "not a database " * 100)
    with pytest.raises(cavemem.CavememError, match="doctor --fix"):
        cavemem.recall("anything")


def test_a_table_that_is_gone(box, in_the_project):
    cavemem.remember("kept")
    box.sql("DROP TABLE words")
    with pytest.raises(cavemem.CavememError, match="no such table"):
        cavemem.recall("kept")


def test_a_sqlite_that_is_too_old_is_named_at_the_first_call(box, in_the_project, monkeypatch):
    monkeypatch.setattr(database.sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(cavemem.CavememError, match=r"needs SQLite 3\.35 .* has 3\.31\.1"):
        cavemem.remember("anything")


@pytest.mark.real
def test_everything_works_on_sqlite_3_37(box):
    require(OLD_SQLITE.exists(), "micromamba, with which `tests/run --all` fetches SQLite 3.37")
    old = box.with_env(LD_LIBRARY_PATH=str(OLD_SQLITE))
    version = old.run(
        [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    ).stdout
    if version.strip() == sqlite3.sqlite_version != "3.37.1":
        pytest.skip("this Python has its SQLite built in")
    assert version.startswith("3.37.")
    session = old.session("s")
    fix_rounding(session)
    session.fire("PreCompact")
    old.cli("auto-save", "--summary", "Totals were floats.")
    assert "make migrate" in old.session().prompt("continue")
    old.cli("forget", "--matching", "floats", "--yes")
    for command in ("status", "doctor", "prune", "export -", "init"):
        old.cli(*command.split())
    assert old.search("invoice")
    assert old.log() == ""
