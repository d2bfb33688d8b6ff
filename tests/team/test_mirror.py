import psycopg
import pytest

from support import fakes
from support.postgres import sync
from support.sandbox import eventually
from support.work import fix_rounding

pytestmark = pytest.mark.real


@pytest.fixture
def desk(team):
    return team.mirroring("alice", "desk")


@pytest.fixture
def laptop(team):
    return team.mirroring("alice", "laptop")


def test_it_says_what_will_leave_and_sends_nothing_without_a_yes(team):
    alice = team.member("alice")
    alice.session().prompt("Zanzibarco")
    alice.repository("diary").session().prompt("Dear diary")
    alice.configure(capture={"excludeProjects": ["diary"]})
    for answer in ("n\n", ""):
        asked = " ".join(alice.cli("team", "mirror", "on", stdin=answer, status=1).stderr.split())
        assert "1 record. Projects: shop." in asked
        assert "administrator can" in asked
        assert "stay here: diary" in asked
    sync(alice)
    assert team.everything() == ""
    alice.cli("team", "mirror", "on", stdin="y\n")
    assert "Zanzibarco" in team.everything()
    assert "diary" not in team.everything()


def test_a_task_goes_to_the_laptop_and_comes_back_finished(desk, laptop):
    fix_rounding(desk.quick_session("first"))
    desk.remember("Everywhere", "--global")
    sync(desk)
    task = laptop.json("handoff")["task"]  # it fetches by itself
    assert (task["machine"], task["missing"]["files"]) == ("desk", ["src/invoice.py"])
    assert laptop.texts() == desk.texts()
    second = laptop.quick_session("second")
    assert "on the machine desk" in second.start() + second.prompt("continue")
    second.tool("TodoWrite", {"todos": [{"content": "Tell finance", "status": "completed"}]})
    second.answer("Finance knows.")
    sync(laptop, desk)
    assert desk.json("handoff")["task"] is None
    assert desk.json("handoff", "second")["task"]["sessions"] == ["first", "second"]
    assert [done["mirror"] for done in sync(desk, laptop)] == 2 * [
        {"sent": 0, "received": 0, "waiting": 0}
    ]


def test_the_workers_carry_a_turn_across_with_no_command(desk, laptop):
    for box in (desk, laptop):
        box.configure(embedding={"autoStart": True, "provider": "none"})
    try:
        first = desk.session()
        first.prompt("Fix the Zanzibarco invoices")
        first.edit("src/invoice.py")
        first.end()
        eventually(lambda: desk.sql("SELECT count(*) FROM outbox") == [(0,)])
        second = laptop.session()
        told = second.start()
        eventually(lambda: laptop.sql("SELECT 1 FROM sessions WHERE ended_at"))
        told += second.prompt("continue")
        assert told.count("# Unfinished task: Fix the Zanzibarco invoices") == 1
    finally:
        for box in (desk, laptop):
            box.cli("stop")


def test_no_other_member_can_read_or_change_it_with_raw_sql(team, desk):
    desk.session().prompt("Zanzibarco")
    sync(desk)
    bob = team.mirroring("bob", "bob")
    before = team.everything()
    ((mirror,),) = team.sql("alice", "SELECT id FROM cavemem.mirrors")
    assert "Zanzibarco" in team.everything("alice")
    assert (team.everything("bob"), bob.texts()) == ("", [])
    assert team.sql("bob", "SELECT owner FROM cavemem.mirrors") == [(team.name("bob"),)]
    assert team.sql("bob", "UPDATE cavemem.mirrored SET body = ''") == 0
    assert team.sql("bob", "DELETE FROM cavemem.mirrored") == 0
    planted = """INSERT INTO cavemem.mirrored (mirror, key, rank, version, ts, format, body, writer)
                 VALUES (%s, 1, 0, '{}', 0, 2, '', 0)"""
    for statement, *values in [
        (planted, mirror),
        ("UPDATE cavemem.mirrors SET id = %s", mirror),
        ("UPDATE cavemem.mirrors SET owner = %s", team.name("alice")),
        ("TRUNCATE cavemem.mirrored",),
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            team.sql("bob", statement, *values)
    assert team.sql("bob", "DELETE FROM cavemem.mirrors") == 1  # his own
    assert team.everything() == before


def test_each_record_is_redacted_again_on_the_way_out_and_in(team, desk, laptop):
    token = fakes.github_token()
    desk.configure(privacy={"redactSecrets": False})
    session = desk.session()
    session.prompt(f"Use {token} at door ACME-123456")
    session.shell("cat payroll.csv", "Zanzibarco,9000")
    assert token in desk.texts()[0]
    desk.configure(privacy={"excludePatterns": ["payroll.csv"]})
    laptop.configure(privacy={"secretPatterns": ["ACME-[0-9]{6}"]})
    sync(desk, laptop)
    assert token not in team.everything()
    assert "Zanzibarco" not in team.everything()
    assert laptop.texts()[0] == "Use [redacted GitHub token] at door [redacted secret]"
    assert b"123456" not in laptop.stored_bytes()


def test_a_pause_holds_back_all_but_deletions(team, desk, laptop):
    sent = desk.remember("Zanzibarco")
    sync(desk)
    desk.remember("Waits")
    desk.cli("pause")
    desk.session().prompt("Never captured")
    desk.cli("forget", sent)
    assert sync(desk)[0]["mirror"]["waiting"] == 1
    assert [word for word in ("Zanzibarco", "Waits") if word in team.everything()] == []
    assert "A pause holds" in desk.cli("team", "status").stdout
    desk.cli("resume")
    sync(desk, laptop)
    assert laptop.texts() == ["Waits"]


def test_an_excluded_project_does_not_come_until_it_is_included_again(desk, laptop):
    desk.remember("Of the app")
    desk.repository("diary").remember("Of the diary")
    laptop.configure(capture={"excludeProjects": ["diary"]})
    sync(desk, laptop)
    assert laptop.texts() == ["Of the app"]
    laptop.configure(capture={"excludeProjects": []})
    sync(laptop)
    assert laptop.texts() == ["Of the app", "Of the diary"]


def test_a_forgotten_session_leaves_the_server_and_the_other_disk(team, desk, laptop):
    desk.git("switch", "-c", "zanzibarco")
    desk.session("s").prompt("Buy Zanzibarco")
    sync(desk, laptop)
    laptop.cli("forget", "--session", "s", "--yes")
    sync(laptop, desk)
    assert "zanzibar" not in team.everything().lower()
    assert b"zanzibar" not in (desk.stored_bytes() + laptop.stored_bytes()).lower()


def test_off_offers_to_delete_the_copy_and_no_machine_sends_it_again(team, desk, laptop):
    desk.remember("Zanzibarco")
    sync(desk, laptop)
    kept = desk.cli("team", "mirror", "off", stdin="n\n")
    assert "Delete the server's copy" in kept.stderr
    desk.remember("Stays at the desk")
    sync(desk)
    assert "Zanzibarco" in team.everything()
    assert "Stays" not in team.everything()
    desk.cli("team", "mirror", "off", stdin="y\n")
    laptop.remember("Stays on the laptop")
    assert "mirror is off" in sync(laptop)[0]["warnings"][0]
    assert team.everything() == ""
    assert laptop.texts() == ["Zanzibarco", "Stays on the laptop"]


def test_changes_wait_for_the_server_and_handoff_still_answers(server, desk, laptop):
    server.kill()
    try:
        fix_rounding(desk.quick_session())
        printed = desk.cli("handoff")
        assert "Invoice totals" in printed.stdout
        assert "Cannot reach" in printed.stderr
        assert "mirror is on, with" in desk.cli("team", "status", status=1).stdout
    finally:
        server.start()
    sync(desk, laptop)
    assert laptop.texts() == desk.texts()


def test_off_says_that_the_copy_stays_when_the_server_is_down(server, desk):
    server.kill()
    try:
        assert "not deleted" in desk.cli("team", "mirror", "off", "--yes", status=1).stderr
    finally:
        server.start()
    assert desk.json("team", "mirror", "off", "--yes")["deleted"]


def test_a_lost_store_is_filled_again(desk):
    desk.remember("Zanzibarco")
    sync(desk)
    for file in desk.data.glob("memory.db*"):
        file.unlink()
    sync(desk)
    assert desk.texts() == ["Zanzibarco"]


def test_joining_as_someone_else_does_not_carry_the_consent_over(team, desk):
    desk.remember("Zanzibarco")
    team.mirroring("bob", "bob")
    desk.cli("team", "join", team.urls["bob"])
    assert team.everything("bob") == ""


def test_what_the_user_decides_about_a_task_reaches_the_other_machine(desk, laptop):
    fix_rounding(desk.quick_session("first"))
    sync(desk, laptop)
    laptop.cli("tasks", "rename", "t1", "Round half up")
    laptop.cli("tasks", "close", "t1")
    sync(laptop, desk)
    (task,) = desk.json("tasks", "--all")["tasks"]
    assert (task["title"], task["status"]) == ("Round half up", "closed")
