"""Export, import and `init` carry the same things: records, reviews and deletions."""

import json
import shutil
import sys

import pytest

from support import stores
from support.sandbox import PAYLOADS, Sandbox

KILLED_IN_INIT = """
import os
from cavemem.cli.main import main
from cavemem.transfer.merge import Merger
Merger.finish = lambda self: os.kill(os.getpid(), 9)
main()
"""


@pytest.fixture
def laptop(box, tmp_path):
    other = Sandbox.create(tmp_path / "laptop")
    for machine in (box, other):
        machine.git("remote", "add", "origin", "https://example.com/acme/app")
    return other


def send(source, target):
    source.cli("export", source.home / "out.jsonl")
    return target.json("import", source.home / "out.jsonl")


def state(box):
    query = """SELECT r.uuid, r.text, r.status, s.uuid FROM records r
               LEFT JOIN records s ON s.id = r.superseded_by ORDER BY r.uuid"""
    return box.sql(query)


def test_a_second_export_carries_reviews_and_deletions(box, laptop):
    question = box.remember("Backfill?", "--type", "question")
    box.remember("Port 80", "--topic", "port")
    box.session("s").prompt("The acquisition of Zanzibarco")
    send(box, laptop)
    stale = shutil.copy(box.home / "out.jsonl", box.home / "stale.jsonl")
    laptop.cli("auto-save")
    box.cli("review", question, "resolve", "--resolution", "Yes")
    box.remember("Port 81", "--topic", "port")
    box.cli("forget", "--session", "s", "--yes")
    report = send(box, laptop)
    assert (report["added"], report["updated"], report["forgotten"]) == (
        1,
        1,
        2,
    )  # with its summary
    assert state(laptop) == state(box)
    laptop.cli("import", stale)
    assert state(laptop) == state(box)
    assert b"zanzibar" not in laptop.stored_bytes().lower()


@pytest.mark.parametrize("first", ["desk", "laptop"])
def test_two_stores_agree_in_whichever_order_they_meet(box, laptop, first):
    box.remember("Tabs")
    send(box, laptop)
    box.cli("review", "1", "deprecate")
    laptop.cli("review", "1", "confirm")
    box.remember("Port 80", "--topic", "port")
    laptop.remember("Port 81", "--topic", "port")
    one, other = (box, laptop) if first == "desk" else (laptop, box)
    send(one, other)
    send(other, one)
    assert state(box) == state(laptop)
    assert {record["content"] for record in box.json("load-context")["knowledge"]} == {
        "Tabs",
        "Port 81",
    }


def test_what_was_forgotten_before_init_stays_forgotten(box):
    transcript = (PAYLOADS / "claude-code.jsonl").read_text()
    box.write(".claude/projects/app/s.jsonl", transcript.replace("/home/dev/app", str(box.project)))
    box.cli("import", "--history")
    ((id_, prompt),) = box.sql("SELECT id, text FROM records WHERE kind = 'prompt' LIMIT 1")
    box.cli("forget", id_)
    box.cli("init")
    assert box.json("import", "--history")["added"] == 0
    assert prompt not in box.cli("export", "-").stdout


@pytest.mark.parametrize("lost", [".cavemem", "."])
def test_an_export_from_before_init_restores_a_lost_folder(box, lost):
    box.session().prompt("marker")
    box.repository("other").remember("elsewhere")
    box.cli("export", box.home / "backup.jsonl")
    box.cli("init")
    shutil.rmtree(box.project / lost)
    box.repository("app")
    assert box.at("other").json("import", box.home / "backup.jsonl")["added"] == 1
    assert box.search("marker")
    assert box.git("status", "--short") == ""


def test_an_import_gives_each_store_its_own_records(box, laptop):
    laptop.cli("init")
    box.remember("marker of app")
    box.remember("marker for all", "--global")
    rows = map(
        json.loads,
        box.cli("export", "-").stdout.replace(str(box.home), str(laptop.home)).splitlines(),
    )
    laptop.cli("import", stores.write_jsonl(laptop, rows))
    assert [hit["snippet"] for hit in laptop.search("marker")] == ["marker of app"]
    assert laptop.texts() == ["marker for all"]


def test_init_again_finishes_a_move_that_was_killed(box):
    box.remember("marker")
    assert box.run([sys.executable, "-c", KILLED_IN_INIT, "init"]).returncode == -9
    assert box.json("init")["moved"] == 1
    assert len(box.search("marker")) == 1
    assert box.texts() == []


@pytest.mark.parametrize("order", ["known first", "cloned first", "imported first"])
def test_another_repository_at_the_same_path_is_another_project(box, order):
    box.git("remote", "add", "origin", "https://example.com/first-client/app")
    box.remember("The first client pays monthly", "--type", "decision")
    box.cli("export", box.home / "old.jsonl")
    shutil.rmtree(box.project)
    fresh = box.with_env(CAVEMEM_DB_PATH=str(box.home / "fresh.db"))
    if order == "imported first":
        fresh.at("elsewhere").cli("import", box.home / "old.jsonl")
    box.repository("app").git("remote", "add", "origin", "https://example.com/second-client/app")
    if order == "known first":
        fresh.session().prompt("earlier work")
    fresh.cli("import", box.home / "old.jsonl")
    fresh.session().prompt("work for the second client")
    assert "monthly" not in fresh.session().start()
    assert len(fresh.json("project", "list")["projects"]) == 2
    assert fresh.search("monthly", "--project", "example.com/first-client/app")
    assert not fresh.search("second", "--project", "example.com/first-client/app")
