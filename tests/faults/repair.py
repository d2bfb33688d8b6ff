"""Four sessions write throughout the repair of a store.  python -m faults.repair RECORDS"""

import sys
import time

from support import stores, writers
from support.sandbox import eventually


def during_a_repair(box, records):
    """Returns the events that were written in all and during the repair, and its seconds."""
    stores.fill(box, [f"record {n} " + "filler text " * 20 for n in range(records)])
    # Damage that leaves the store writable, so that nothing but the repair keeps hooks out.
    box.sql("UPDATE records SET text = CAST(x'ff' AS TEXT) || text WHERE id = 7")
    with writers.writing(box, sessions=4) as returned:
        eventually(lambda: len(returned) >= 4)
        before, began = len(returned), time.monotonic()
        assert "Rebuilt the store" in box.cli("doctor", "--fix", timeout=3600).stdout
        after, seconds = len(returned), time.monotonic() - began
        eventually(lambda: len(returned) >= after + 4)
    assert writers.written(box) == sorted(returned)
    assert box.json("status")["records"] == records + len(returned)
    assert box.sql("PRAGMA integrity_check") == [("ok",)]
    assert box.log() == ""
    return len(returned), after - before, seconds


if __name__ == "__main__":
    from benchmarks import corpus

    with corpus.sandbox() as home:
        total, during, took = during_a_repair(home, int(sys.argv[1]))
        print(
            f"{total} events, {during} of them during {took:.0f} s of repair; none lost or doubled"
        )
