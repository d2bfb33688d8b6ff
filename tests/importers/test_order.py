"""What comes first in an import, and that the result does not depend on it."""

import time

import pytest

from cavemem.base import clock
from cavemem.importers import ordering
from cavemem.store import index
from cavemem.store.model import Draft
from support import fakes, stores
from support.transcripts import Claude, Codex


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(ordering, "_FIRST_BYTES", 1)
    monkeypatch.setattr(ordering, "_GROWTH", 1)
    monkeypatch.setattr(ordering, "_LATELY_CHANGED", 1)


def begun(box, name, hours_ago):
    log = Claude(box, name)
    log.clock = time.time() - hours_ago * 3600
    return log


def test_the_current_projects_latest_sessions_are_stored_first(box, small_batches):
    begun(box.repository("other"), "a-other", 1).user("Elsewhere")
    for name, age in (("b-old", 9), ("c-middle", 6), ("d-older", 20), ("e-new", 3)):
        begun(box, name, age).user(name).at_rest()
    box.cli("import", "--history")
    stored = [text for (text,) in box.sql("SELECT text FROM records ORDER BY id")]
    assert stored[0] == "e-new" or stored[:2] == ["c-middle", "e-new"]
    assert stored[2:] == ["b-old", "d-older", "Elsewhere"]


@pytest.mark.parametrize("in_two_runs", [False, True])
def test_a_session_joins_the_task_that_it_continued_though_that_came_later(
    box, small_batches, in_two_runs
):
    Codex(box).user("continue").shell("touch callers.py")
    if in_two_runs:
        box.cli("import", "--history")
    begun(box, "first", 2).user("Rename the billing module").edit("ledger.py").at_rest()
    begun(box, "question", 1).user("What is a quokka?").says("An animal.").at_rest()
    box.cli("import", "--history")
    (task,) = box.json("tasks")["tasks"]
    assert (task["title"], task["sessions"]) == ("Rename the billing module", ["first", "c1"])


@pytest.mark.parametrize("order", ["012", "021", "102", "120", "201", "210"])
def test_the_rule_that_was_said_last_applies(box, order):
    said = ["From now on, always use tabs.", "From now on, never use tabs."]
    for n in map(int, order):
        begun(box, f"s{n}", 9 - n).user(said[n % 2]).says("Noted.").at_rest()
        box.cli("import", "--history")
    assert [note["content"] for note in box.json("notes")["records"]] == [said[0]]


def test_a_secret_that_an_older_session_showed_is_masked_in_a_later_one(box, small_batches):
    secret = fakes.noise(20).lower()
    shown = begun(box, "a-old", 9)
    shown.call("Bash", {"command": "cat .env"}, f"DB_PASSWORD={secret}").at_rest()
    begun(box, "b-middle", 5).user("Carry on with it").at_rest()
    begun(box, "c-new", 1).call("Bash", {"command": "make db"}, f"connecting with {secret}")
    box.cli("import", "--history")
    assert "$ make db\nconnecting with [redacted secret]" in box.texts()
    assert secret.encode() not in box.stored_bytes()


def test_the_later_session_may_come_from_an_earlier_run(box):
    secret = fakes.noise(20).lower()
    begun(box, "new", 1).call("Bash", {"command": "make db"}, f"connecting with {secret}")
    box.cli("import", "--history")
    begun(box, "old", 9).call("Bash", {"command": "cat .env"}, f"DB_PASSWORD={secret}")
    box.cli("import", "--history")
    assert "$ make db\nconnecting with [redacted secret]" in box.texts()
    assert secret.encode() not in box.stored_bytes()


@pytest.mark.parametrize("step", [1, -1])
def test_search_finds_the_latest_of_a_common_word_in_any_order_of_import(box, step):
    start = clock.now() - 40 * clock.DAY
    for n in range(18)[::step]:
        texts = [f"quokka w{n:02}x{k:03}" for k in range(100)]
        stores.fill(box, texts, session=f"s{n}", ts=start + n * 10 * clock.HOUR)
    assert box.search("quokka")[0]["session_id"] == "s17"


@pytest.mark.parametrize("id_", [1, 2**24 - 1, 2**24, 2**32 + 5])
@pytest.mark.parametrize("ts", [0, 1_790_000_000_000, clock.LAST])
def test_a_row_of_the_index_gives_its_record_back(id_, ts):
    row = index.row_number(7, id_, Draft("prompt", "user", ts, "text"))
    assert (index.record_id(row), row >> index.PROJECT_SHIFT, row & index.WRITTEN_BIT) == (
        id_,
        7,
        0,
    )
