import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from cavemem.base.home import Home
from cavemem.store import Store, spool
from support import stores

pytestmark = pytest.mark.real


def test_twelve_processes_meet_an_absent_database(box):
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(12)
    writers = [
        context.Process(target=stores.create_and_write, args=(box, barrier, n)) for n in range(12)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 12
    for attempt in range(30):
        with Store.open(Home(str(box.data), str(box.home / f"{attempt}" / "memory.db"))) as store:
            assert len(list(store.records.stream())) == 12


def test_hooks_return_while_the_lock_is_held_and_lose_nothing(box):
    box.session().prompt("earlier work")
    with stores.write_lock(box):
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(box.session().prompt, [f"marker {n}" for n in range(10)]))
        assert "earlier work" in box.session().start()
        assert box.search("earlier")
        assert box.json("status")["spool"] == 11
    assert len(box.search("marker")) == 10
    assert box.json("status")["spool"] == 0
    assert box.log() == ""


def test_a_backlog_is_drained_in_bounded_batches_and_lands_once(box, monkeypatch):
    home = Home(str(box.data))
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    for n in range(3000):
        spool.put(home, *stores.event(box, f"event {n}", 1000 + n))
    assert "3,000 events waiting" in box.cli("status").stdout
    box.session().prompt("fresh")
    assert 0 < len(spool.waiting(home)) < 3000
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(box.search, ["event"] * 4))
    box.search("event")
    stored = box.sql("SELECT text, ts FROM records WHERE text != 'fresh' ORDER BY ts")
    assert stored == [(f"event {n}", 1000 + n) for n in range(3000)]


def test_a_broken_database_spools_until_it_is_moved_aside(box):
    broken = box.write(".cavemem/memory.db", "not a database " * 100)
    box.session().prompt("kept")
    box.write(".cavemem/spool/main/0-torn.json", "{")
    box.write(
        ".cavemem/spool/main/0-odd.json", {"visit": [None, "x", "/", ["/", "/"], 1], "draft": None}
    )
    assert {"database", "spool"} <= {check["name"] for check in box.problems()}
    broken.rename(box.home / "aside")
    assert box.search("kept")
