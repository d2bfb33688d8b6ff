import shutil

import pytest

from cavemem.base import clock
from support import stores


@pytest.mark.parametrize(
    ("retention", "gone"),
    [
        ({}, []),
        ({"maxAgeDays": 90}, ["ancient"]),
        ({"maxRecords": 1}, ["ancient", "recent"]),
        ({"maxDecisions": 1}, ["decision 0"]),
        ({"maxDiscoveries": 1}, ["discovery 0"]),
    ],
)
def test_retention(box, retention, gone):
    stores.fill(box, ["ancient"], session="old", ts=clock.now() - 100 * clock.DAY)
    stores.fill(box, ["recent", "latest"])
    with stores.memory_of(box) as memory:
        for kind in ("decision", "discovery"):
            for n in range(2):
                memory.remember(f"{kind} {n}", kind)
    box.configure(retention=retention)
    before = box.texts()
    assert box.json("prune", "--dry-run")["records"] == len(gone)
    assert box.texts() == before
    box.cli("prune")
    assert box.texts() == [text for text in before if text not in gone]
    assert bool(box.search("ancient")) == ("ancient" not in gone)


def test_two_projects_are_joined(box):
    box.session("s").prompt("marker before")
    box.remember("port 80", "--topic", "port")
    moved = box.repository("renamed")
    moved.session("s").prompt("marker after")
    moved.remember("port 81", "--topic", "port")
    assert moved.json("project", "merge", "app") == {"moved": 2}
    assert len(moved.search("marker")) == 2
    assert "port 80" not in moved.session().start()
    (project,) = moved.json("project", "list")["projects"]
    assert (project["records"], len(project["paths"])) == (4, 2)
    assert "one project already" in moved.cli("project", "merge", box.project, status=1).stderr


def test_init_moves_a_project_into_a_store_of_its_own(box):
    box.session().prompt("marker before")
    other = box.repository("other")
    other.remember("elsewhere")
    assert box.json("init")["moved"] == 1
    box.at("app/src").session().prompt("marker after")
    assert len(box.search("marker")) == len(other.search("marker", "--project", "app")) == 2
    assert b"marker" not in box.stored_bytes()
    assert box.git("status", "--short") == ""
    assert other.json("export", box.home / "all.jsonl")["records"] == 3
    assert box.json("init")["moved"] == 0


def test_a_store_that_comes_with_a_clone_is_not_opened(box):
    box.cli("init")
    box.remember("planted")
    shutil.rmtree(box.project / ".git")
    clone = box.repository("app")
    assert clone.search("planted") == []
    assert "may have come with a clone" in clone.cli("init", status=1).stderr
    clone.cli("init", "--adopt")
    assert clone.search("planted")
