"""Servers as teams really have them, and members who have not upgraded."""

import pytest

from support import hosted, releases, stores
from support.postgres import REMOTE, Team, pgbouncer, sync
from support.sandbox import Sandbox
from support.work import fix_rounding

pytestmark = pytest.mark.real


def test_syncs_go_on_through_pgbouncer_after_two_forgets(server, tmp_path):
    with pgbouncer(server) as port:
        team = Team(server, tmp_path, port)
        alice, bob = team.mirroring("alice", "desk"), team.member("bob")
        ids = [alice.remember(f"Zanzibarco {n}") for n in range(4)]
        alice.cli("team", "share", *ids)
        for pair in (ids[:2], ids[2:]):
            sync(bob)
            alice.cli("forget", *pair)
            sync(alice)
        alice.cli("team", "share", alice.remember("Later"))
        sync(bob)
        assert bob.texts() == ["Later"]
        assert "Zanzibarco" not in team.everything()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_in_another_encoding_works(server, tmp_path, encoding):
    team = Team(server, tmp_path, encoding=encoding)
    desk, laptop = team.mirroring("alice", "desk"), team.mirroring("alice", "laptop")
    bob = team.member("bob")
    ids = [desk.remember(text) for text in ("Größe", "大小 😀")]
    done = desk.json("team", "share", *ids)
    sync(laptop, bob)
    assert laptop.texts() == ["Größe", "大小 😀"]
    if encoding == "SQL_ASCII":
        assert bob.texts() == ["Größe", "大小 😀"]
    else:
        assert bob.texts() == ["Größe"]
        assert "#2 was not shared" in done["warnings"][0]


def test_a_host_that_refuses_hashed_passwords_behind_a_pooler_that_renames_users(server, tmp_path):
    with hosted.hosted(server) as proxy:
        team = Team(server, tmp_path, proxy.server_address[1], hosted.SUFFIX)
        alice, bob = team.mirroring("alice", "desk"), team.member("bob")
        assert proxy.refusals == 2
        id_ = alice.remember("Zanzibarco pays monthly")
        alice.cli("team", "share", id_)
        sync(bob)
        assert bob.search("Zanzibarco")[0]["author"] == team.name("alice")
        assert alice.json("team", "status")["member"] == team.name("alice")
        alice.cli("forget", id_)
        sync(alice, bob)
        assert bob.texts() == []


def test_a_record_that_is_too_large_is_named_and_the_rest_go(team):
    alice, bob = team.member("alice"), team.member("bob")
    bob.cli("team", "share", bob.remember("From Bob"))
    stores.fill(alice, ["Before", "word " * 210_000, "After"], kind="fact")
    done = alice.json("team", "share", "1", "2", "3")
    assert (done["sent"], done["received"], done["waiting"]) == (2, 1, 0)
    assert "#2 was not shared, because it is too large" in alice.cli("team", "status").stdout
    assert "#2 was not shared" in str(alice.problems())
    alice.cli("edit", "2", "Shorter")
    assert "warnings" not in sync(alice, bob)[0]
    assert sorted(bob.texts()) == ["After", "Before", "From Bob", "Shorter"]


@pytest.mark.parametrize("by", ["id", "uuid"])
def test_the_author_withdraws_a_record_that_retention_has_pruned(team, by):
    alice, bob = team.member("alice"), team.member("bob")
    ids = [alice.remember(text, "--type", "decision") for text in ("Zanzibarco", "Newer")]
    alice.cli("team", "share", *ids)
    alice.configure(retention={"maxDecisions": 1})
    alice.cli("prune")
    sync(alice, bob)
    assert (alice.texts(), bob.texts()) == (["Newer"], ["Zanzibarco", "Newer"])
    pruned = alice.json("team", "shared")["records"][-1]
    alice.cli("forget", ids[0] if by == "id" else pruned["uuid"])
    sync(alice, bob)
    assert bob.texts() == ["Newer"]
    assert "Zanzibarco" not in team.everything()


def test_redact_takes_a_shared_secret_back(team):
    alice, bob = team.member("alice"), team.member("bob")
    alice.cli("team", "share", alice.remember("The door opens with ACME-123456"))
    sync(bob)
    alice.configure(privacy={"secretPatterns": ["ACME-[0-9]{6}"]})
    alice.cli("redact", "--yes")
    sync(alice, bob)
    assert bob.texts() == alice.texts() == ["The door opens with [redacted secret]"]
    assert "123456" not in team.everything()


@pytest.mark.parametrize("release", [releases.FORMAT_1, releases.FORMAT_2])
def test_a_released_server_is_migrated_with_all_that_it_holds(server, tmp_path, release):
    admin = releases.running(Sandbox.create(tmp_path / "admin"), release)
    admin.git("remote", "add", "origin", REMOTE)
    team = Team(server, tmp_path, admin=admin)
    team.add("alice")
    team.add("bob")
    alice, bob = team.machine("alice"), team.machine("bob")
    old_bob = releases.running(bob, release)
    old_bob.cli("team", "join", team.urls["bob"])
    old_bob.cli("team", "share", old_bob.remember("From before"))
    has_tasks_and_mirrors = release == releases.FORMAT_2
    if has_tasks_and_mirrors:
        fix_rounding(old_bob.session())
        old_bob.cli("team", "share", "--task", "--yes")
        old_bob.cli("team", "mirror", "on", "--yes")
    assert "team init" in alice.cli("team", "join", team.urls["alice"], status=1).stderr

    assert alice.json("team", "init", team.url) == {"created": False, "upgraded": True}
    assert alice.json("team", "init", team.url) == {"created": False, "upgraded": False}
    assert "Upgrade cavemem" in old_bob.cli("team", "sync", status=1).stderr
    alice.cli("team", "join", team.urls["alice"])
    (note,) = alice.search("From before", "--type", "note")
    assert note["author"] == team.name("bob")
    alice.cli("review", note["id"], "deprecate")
    bob.cli("team", "share", bob.remember("From after"))
    sync(alice, bob)
    assert alice.search("From after")[0]["author"] == team.name("bob")
    assert bob.sql("SELECT status FROM records WHERE id = 1") == [("deprecated",)]

    laptop = team.machine("laptop")
    laptop.cli("team", "join", team.urls["bob"])
    laptop.cli("team", "mirror", "on", "--yes")
    assert laptop.json("team", "status")["mirror"]["on"]
    if has_tasks_and_mirrors:
        assert alice.json("handoff")["task"]["author"] == team.name("bob")
        assert sorted(laptop.texts()) == sorted(bob.texts())
        assert alice.json("team", "mirror", "on", "--yes")["mirror"]["received"] == 0
