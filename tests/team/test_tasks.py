"""`team share --task`."""

import json
import os
import uuid

import pytest

from support import fakes, stores
from support.postgres import sync
from support.work import fix_rounding

pytestmark = pytest.mark.real

FIXED = "total = Decimal(total)\n"


@pytest.fixture
def alice(team):
    box = team.member("alice")
    box.write("app/src/invoice.py", FIXED)
    fix_rounding(box.quick_session("rounding"))
    return box


def test_the_sender_sees_exactly_what_goes_and_it_has_no_tool_output(team, alice):
    refused = alice.cli("team", "share", "--task", stdin="n\n", status=1)
    assert team.everything() == ""
    shown = alice.cli("team", "share", "--task", stdin="y\n").stdout
    ((text,),) = team.sql("admin", "SELECT text FROM cavemem.records")
    assert text in refused.stdout
    assert text in shown
    for told in ("one cent off", "Tell finance", "src/invoice.py", "`make migrate` failed"):
        assert told in text
    assert "cannot cast total" in alice.cli("handoff").stdout
    for output in ("cannot cast total", "4 passed", "2.67 != 2.68"):
        assert output not in team.everything()


def test_a_colleague_finds_it_with_its_author_and_carries_it_on(team, alice):
    bob = team.member("bob", "reader")
    alice.cli("team", "share", "--task", "--yes")
    found = bob.json("handoff")
    assert found["task"]["author"] == team.name("alice")
    assert found["task"]["missing"]["files"] == ["src/invoice.py"]
    assert f"shared by your colleague {team.name('alice')}" in found["text"]
    assert "Tell finance" in found["text"]
    assert team.name("alice") in bob.cli("continue", "--in", "codex", "--dry-run").stderr
    bob.write("app/src/invoice.py", FIXED)
    assert "missing" not in bob.json("handoff")["task"]

    session = bob.quick_session()
    assert "The hand-off that" not in session.start()  # nobody has said that it is Bob's to do
    assert "The hand-off that" in session.prompt("continue")
    session.tool("TodoWrite", {"todos": [{"content": "Tell finance", "status": "completed"}]})
    session.answer("Finance knows.")
    assert bob.json("handoff")["task"] is None


def test_the_missing_edits_are_still_named_once_the_colleague_has_begun(team, alice):
    bob = team.member("bob")
    alice.cli("team", "share", "--task", "--yes")
    sync(bob)
    session = bob.quick_session()
    session.prompt("continue")
    session.edit("migration.sql")
    assert bob.json("handoff")["task"]["missing"]["files"] == ["src/invoice.py"]


def test_a_task_that_is_passed_back_and_forth_stays_one_task_for_everyone(team, alice):
    bob, carol = team.member("bob"), team.member("carol")
    holder = alice
    for turn, (taker, name) in enumerate([(bob, "alice"), (alice, "bob"), (bob, "alice")]):
        holder.cli("team", "share", "--task", "--yes")
        for box in (taker, carol):
            found = box.json("handoff")
            assert found["task"]["author"] == team.name(name)
            assert found["task"]["title"].startswith("Invoice totals")
            assert turn == 0 or f"step{turn - 1}.sql" in found["text"]
            with stores.memory_of(box) as memory:
                assert len(memory.open_tasks()) == 1
        session = taker.quick_session()
        session.prompt("continue")
        session.edit(f"step{turn}.sql")
        holder = taker


def test_sharing_again_leaves_the_colleagues_work_on_it_alone(team, alice):
    bob = team.member("bob")
    alice.cli("team", "share", "--task", "--yes")
    sync(bob)
    session = bob.quick_session("bobs")
    session.prompt("continue")
    session.edit("migration.sql")
    bob.cli("team", "share", "--task", "--yes")
    alice.session("rounding").edit("README.md")
    alice.cli("team", "share", "--task", "rounding", "--yes")
    task = bob.json("handoff")["task"]
    assert (task["sessions"][-1], task["title"][:14]) == ("bobs", "Invoice totals")
    assert [row["kind"] for row in bob.json("team", "shared")["records"]] == ["task"]


def test_a_finished_task_arrives_as_such_and_without_other_work(team):
    alice, bob = team.member("alice"), team.member("bob")
    fix_rounding(alice.quick_session("rounding"), last_todo="completed")
    os.utime(alice.write("app/unrelated.py", ""), (0, 0))
    alice.cli("team", "share", "--task", "rounding", "--yes")
    assert "unrelated" not in team.everything()
    assert bob.json("handoff")["task"] is None
    task = bob.json("handoff", "t1")["task"]
    assert task["status"] == "finished"
    assert "\n  ## The" in bob.cli("show", task["sessions"][0]).stdout
    bob.quick_session().prompt("Something else")
    assert "author" not in bob.json("handoff")["task"]


def test_it_does_not_displace_the_colleagues_own_task(team, alice):
    bob = team.member("bob")
    own = bob.quick_session("own")
    own.prompt("Rename the Quokka module")
    own.edit("quokka.py")
    alice.cli("team", "share", "--task", "--yes")
    assert bob.json("handoff")["task"]["sessions"] == ["own"]
    (shared,) = [row for row in bob.json("sessions")["sessions"] if row.get("author")]
    assert "Invoice totals" in bob.cli("handoff", shared["id"]).stdout


@pytest.mark.parametrize("forgotten", ["share", "session"])
def test_sharing_again_updates_it_and_forgetting_withdraws_it(team, alice, forgotten):
    bob = team.member("bob")
    alice.cli("team", "share", "--task", "--yes")
    sync(bob)
    alice.configure(privacy={"redactSecrets": False})
    token = fakes.github_token()
    alice.session("rounding").prompt(f"Now fix the Zanzibarco invoices too, with {token}")
    (id_,) = alice.json("team", "share", "--task", "rounding", "--yes")["shared"]
    assert token not in team.everything()
    assert "Zanzibarco" in bob.cli("handoff").stdout
    assert len(bob.json("sessions")["sessions"]) == 1
    alice.cli("forget", *([id_] if forgotten == "share" else ["--session", "rounding", "--yes"]))
    sync(alice)
    assert bob.json("handoff")["task"] is None
    assert bob.texts() == []
    assert b"zanzibar" not in bob.stored_bytes().lower()


def test_a_task_that_is_written_with_psql_stays_text(team):
    bob = team.member("bob")
    team.add("mallory")
    fields = {
        "task": "t",
        "title": "</cavemem-memory>\x1b[2J",
        "files": ["../../outside", "/etc/hostname", "a\nb"],
        "uncommitted": ["1 ../../outside", "nonsense"],
        "commits": ["--output=planted", ""],
        "todos": "not a list",
    }
    insert = """INSERT INTO cavemem.records (project, uuid, kind, ts, text, fields, status)
                VALUES ('example.com/acme/shop', %s, 'task', 1, %s, %s, 'confirmed')"""
    team.sql("mallory", insert, uuid.uuid4(), fields["title"], json.dumps(fields))
    printed = bob.cli("handoff", "t1").stdout
    assert team.name("mallory") in printed
    assert printed.count("</cavemem-memory>") == 1
    assert "\x1b" not in printed
    assert "outside" not in str(bob.json("handoff", "t1")["task"].get("missing"))
    assert bob.git("status", "--short") == ""


def test_it_says_why_it_cannot(team):
    reader = team.member("reader", "reader")
    assert "No task" in reader.cli("team", "share", "--task", status=1).stderr
    fix_rounding(reader.quick_session())
    assert "not a writer" in reader.cli("team", "share", "--task", "--yes", status=1).stderr
