import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from cavemem.team.member import Member
from support import stores

pytestmark = pytest.mark.real

STATE = "SELECT r.uuid, r.text, r.status, s.uuid FROM records r LEFT JOIN records s ON s.id = r.superseded_by ORDER BY r.uuid"


def test_eight_members_converge_while_the_server_crashes(team, server):
    boxes = [team.member(f"member{n}") for n in range(8)]
    over, failures = Event(), []

    def work(box):
        kept = set()
        with stores.memory_of(box) as memory:
            for n in itertools.count():
                text = f"{box.home.parent.name} {n}"
                id_ = memory.remember(text, topic=f"topic {n % 5}" if n % 2 else None)["id"]
                if warnings := Member(memory.store).share([id_]).get("warnings"):
                    failures.extend(warnings)
                    time.sleep(0.05)
                if n % 9 == 3:
                    memory.forget(id_)
                    continue
                kept.add(text)
                if n % 4 == 1:
                    memory.review(id_, "deprecate")
                if over.is_set() and n > 10:
                    break
        return kept

    with ThreadPoolExecutor(8) as pool:
        running = pool.map(work, boxes)
        for _ in range(3):
            time.sleep(1)
            server.kill()
            time.sleep(0.3)
            server.start()
        over.set()
        written = set().union(*running)
    for box in boxes * 2:
        assert box.json("team", "sync")["waiting"] == 0
    assert failures
    assert sorted(boxes[0].texts()) == sorted(written)
    assert all(box.sql(STATE) == boxes[0].sql(STATE) for box in boxes)


def test_members_agree_on_a_note_whose_successor_was_withdrawn_by_one_who_never_saw_it(team):
    alice, bob = team.member("alice"), team.member("bob")
    earlier = bob.remember("Queues are in Redis.", "--topic", "queue")
    later = alice.remember("Queues are in Postgres.", "--topic", "queue")
    alice.cli("team", "share", later)
    bob.cli("team", "share", earlier)
    bob.cli("team", "sync")
    alice.cli("forget", later)
    for box in (alice, bob) * 2:
        box.cli("team", "sync")
    assert alice.sql(STATE) == bob.sql(STATE) != []
