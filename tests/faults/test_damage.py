import pytest

from cavemem.base import clock, mounts
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.doctor import health
from cavemem.store import salvage
from faults import repair
from support import stores

pytestmark = pytest.mark.real

COUNT = 400


@pytest.fixture
def store(box):
    stores.fill(box, [f"marker{n} " + "filler text " * 20 for n in range(COUNT)])
    box.cli("forget", str(COUNT))
    return box.data / "memory.db"


def overwrite(path, at, count):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xaa" * count)


def damaged(box):
    return any(
        check["status"] == "fail" and "damaged" in check["detail"] for check in box.problems()
    )


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE words_data SET block = zeroblob(40) || x'ff' WHERE id > 10",
        "DELETE FROM words_data WHERE id > 10",
        "DELETE FROM words_data",
        "DROP TABLE words",
        "INSERT INTO words (words) VALUES ('delete-all')",
    ],
)
def test_a_damaged_index_is_found_and_rebuilt(box, store, statement):
    box.sql(statement)
    box.session().prompt("meanwhile")
    assert damaged(box)
    box.cli("doctor", "--fix")
    assert box.search("marker7")
    assert box.search("meanwhile")
    assert len(box.texts()) == COUNT


def test_an_overwritten_header_loses_nothing_and_the_file_is_kept(box, store):
    overwrite(store, 0, 100)
    broken = store.read_bytes()
    box.session().prompt("meanwhile")
    assert "doctor" in box.cli("search", "marker7", status=1).stderr
    assert damaged(box)
    assert f"{COUNT - 1} records" in box.cli("doctor", "--fix").stdout
    assert [path.read_bytes() for path in box.data.glob("memory.db.damaged-*.bak")] == [broken]
    assert box.search("meanwhile")[0]["id"] == COUNT + 1  # the forgotten record's id is not reused


def test_records_behind_a_bad_page_are_saved(box, store):
    data = store.read_bytes()
    overwrite(store, data.index(b"marker200 filler") // 4096 * 4096, 4096)
    assert damaged(box)
    box.cli("doctor", "--fix")
    assert COUNT - 15 < len(box.texts()) < COUNT - 1
    assert box.search("marker398")


@pytest.mark.parametrize("keep", [0.9, 0.01])
def test_a_file_that_was_cut_short_gives_way_to_a_working_one(box, store, keep):
    store.write_bytes(store.read_bytes()[: int(store.stat().st_size * keep)])
    assert damaged(box)
    box.cli("doctor", "--fix")
    assert box.remember("afresh")
    assert list(box.data.glob("memory.db.damaged-*.bak"))


def test_a_store_from_a_newer_version_is_left_alone_while_hooks_spool(box, store):
    ((version,),) = box.sql("PRAGMA user_version")
    box.sql("PRAGMA user_version = 999")
    before = store.read_bytes()
    box.session().prompt("meanwhile")
    for args in (["search", "x"], ["remember", "x"], ["doctor", "--fix"]):
        done = box.cli(*args, status=1)
        assert "newer cavemem" in done.stdout + done.stderr
    assert store.read_bytes() == before
    box.sql(f"PRAGMA user_version = {version}")
    assert box.search("meanwhile")


def test_on_nfs_there_is_no_wal_and_doctor_names_the_mount(box, store, monkeypatch):
    point = str(box.home).replace(" ", "\\040")
    table = box.write("mounts", f"/dev/sda / ext4 rw 0 0\nnas:/home {point} nfs4 rw 0 0\n")
    monkeypatch.setattr(mounts, "TABLE", str(table))
    with stores.memory_of(box) as memory:
        memory.remember("works")
        assert box.sql("PRAGMA journal_mode") == [("delete",)]
    (finding,) = [found for found in health.findings(Home(str(box.data))) if "nfs4" in found.detail]
    assert str(box.home) in finding.detail
    assert "CAVEMEM_DB_PATH" in finding.fix
    assert mounts.network_mount(f"{box.home}-local") == ""


def test_a_clock_that_jumps_loses_nothing_and_pins_no_session(box):
    box.session("wrong").prompt("from the future")
    for statement in (
        "UPDATE records SET ts = ts + ?1",
        "UPDATE sessions SET seen_at = seen_at + ?1, worked_at = worked_at + ?1",
    ):
        box.sql(statement, 900 * clock.DAY)
    box.session("wrong").answer("back in the present")
    session = box.session()
    session.prompt("the latest work")
    session.end()
    briefing = box.session().start()
    assert briefing.index("the latest work") < briefing.index("from the future")
    assert "running" not in briefing
    assert len(box.texts()) == 3


def test_four_sessions_write_throughout_a_repair_and_lose_nothing(box):
    _, during, _ = repair.during_a_repair(box, 10_000)
    assert during > 4


@pytest.mark.parametrize("column", ["text", "fields"])
def test_invalid_utf_8_in_a_record_is_found_and_stops_no_command(box, store, column):
    box.session().shell("zebra crossing", "quokka")
    before = {"text": b"$ zebra", "fields": b'"command":"zebra'}[column]
    overwrite(store, store.read_bytes().index(before) + len(before), 2)
    box.configure(embedding={"provider": "none"})
    assert damaged(box)
    for command in ("export -", "reindex", "forget --matching marker7 --yes"):
        box.cli(*command.split())
    box.cli("doctor", "--fix")
    assert box.search("quokka")
    assert box.search("marker398")


def test_a_repair_says_what_to_close_when_a_program_keeps_the_store_open(box, store, monkeypatch):
    monkeypatch.setattr(salvage, "USERS_WAIT", 0.1)
    with stores.memory_of(box) as memory:
        memory.remember("before")
        with pytest.raises(CavememError, match="Close it"):
            salvage.repair(stores.home_of(box))
        memory.remember("after")
    assert box.texts()[-2:] == ["before", "after"]


def test_a_repair_starts_over_if_a_program_that_ignores_the_locks_writes(box, store, monkeypatch):
    rebuild, writes = salvage._rebuild, ["UPDATE records SET status = 'deprecated' WHERE id = 1"]

    def disturbed(*paths):
        if writes:
            box.sql(writes.pop())
        return rebuild(*paths)

    monkeypatch.setattr(salvage, "_rebuild", disturbed)
    salvage.repair(stores.home_of(box))
    assert box.sql("SELECT status FROM records WHERE id = 1") == [("deprecated",)]
