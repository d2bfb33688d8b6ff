"""A store that the released programs wrote, met by today's."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from cavemem.base import files
from cavemem.store import locks, spool, upgrade
from cavemem.store.database import FORMAT
from cavemem.work import tasks
from support import releases, stores, writers
from support.mcp_client import serve
from support.sandbox import eventually
from support.work import fix_rounding

pytestmark = pytest.mark.real

KILLED_AT_A_STATEMENT = """
import os, sys
from cavemem.base.home import Home
from cavemem.store import Store, database
connect, left = database.sqlite3.connect, int(sys.argv[1])
def die(statement):
    global left
    left -= 1
    if left < 0:
        os.kill(os.getpid(), 9)
def traced(*args, **options):
    db = connect(*args, **options)
    db.set_trace_callback(die)
    return db
database.sqlite3.connect = traced
Store.upgrade(Home())
"""
HOLDS_THE_STORE = """
import cavemem
with cavemem.Memory() as memory:
    memory.remember("before the upgrade")
    print(flush=True)
    input()
    try:
        memory.remember("after the upgrade")
    except Exception as error:
        print(error)
"""


@pytest.fixture
def old(box):
    return releases.running(box)


def format_of(box):
    return box.sql("PRAGMA user_version")[0][0]


def spooled(box):
    return sorted((box.data / "spool").glob("*/*"))


def upgraded_in_the_background(box):
    eventually(lambda: format_of(box) == FORMAT and not spooled(box))
    eventually(lambda: not files.is_locked(locks.maintenance_file(str(box.data / "memory.db"))))


@contextmanager
def no_process_starts(box):
    """Keeps hooks from starting the upgrade, as if that process had been killed."""
    mark = box.write(upgrade.failure_mark(stores.home_of(box)), "")
    yield
    mark.unlink()


def test_a_hook_spools_and_another_process_migrates_though_the_worker_is_off(box, old):
    old.session("s").prompt("before")
    box.session("s").prompt("first hook")
    upgraded_in_the_background(box)
    assert box.texts() == ["before", "first hook"]
    assert box.log() == ""


def test_a_hook_never_migrates_and_the_next_command_does(box, old):
    old.session("s").prompt("before")
    stored = (box.data / "memory.db").read_bytes()
    with no_process_starts(box):
        box.session("s").prompt("while it waits")
    assert (box.data / "memory.db").read_bytes() == stored
    assert box.json("status")["records"] == 2
    assert format_of(box) == FORMAT


def test_killing_the_first_hook_loses_neither_its_event_nor_the_upgrade(box, old):
    old.cli("import", stores.write_jsonl(box, stores.rows(box, ["filler " * 300] * 5000)))
    payload = json.dumps(box.session().payload("UserPromptSubmit", prompt="the first event"))
    # An IDE kills the hook's whole process group.
    line = "cavemem-hook claude-code UserPromptSubmit; kill -9 0"
    killed = subprocess.run(
        ["sh", "-c", line], input=payload, text=True, env=box.env(), start_new_session=True
    )
    assert killed.returncode == -9
    upgraded_in_the_background(box)
    assert box.texts()[-1] == "the first event"


def test_sessions_that_write_throughout_lose_nothing(box, old):
    old.cli("import", stores.write_jsonl(box, stores.rows(box, ["filler " * 300] * 5000)))
    with writers.writing(box, sessions=4) as returned:
        eventually(lambda: format_of(box) == FORMAT)
        seen = len(returned)
        eventually(lambda: len(returned) > seen + 8)
    assert writers.written(box) == sorted(returned)
    assert box.log() == ""


def test_events_spooled_while_the_states_are_built_do_not_wait_for_the_next_hook(box):
    stores.fill(box, ["an old request"])
    with stores.store_of(box) as store:
        store.states.drop(store.records.find(1).session_key)
        spool.put(store.home, *stores.event(box, "spooled meanwhile", 1))
        tasks.update_slowly(store)
    assert not spooled(box)
    assert "spooled meanwhile" in box.texts()


def test_a_session_that_started_during_the_upgrade_is_briefed_with_its_first_prompt(box, old):
    fix_rounding(old.session())
    session = box.session()
    assert session.start() == ""
    upgraded_in_the_background(box)
    assert "Invoice totals are one cent off" in session.prompt("go on")
    assert session.prompt("go on") == ""


def test_a_killed_migration_is_whole_or_not_begun_and_a_backup_precedes_it(box, old):
    fix_rounding(old.session())
    before = box.sql("SELECT id, fields, text FROM records")
    for statement in range(0, 1000, 3):
        done = box.run([sys.executable, "-c", KILLED_AT_A_STATEMENT, str(statement)])
        if format_of(box) == FORMAT:
            break
        assert (done.returncode, box.sql("SELECT id, fields, text FROM records")) == (-9, before)
    assert statement > 10
    assert "Tell finance" in box.cli("load-context").stdout
    assert [path.name for path in box.data.glob("memory.db.v*")] == ["memory.db.v1.bak"]
    backup = old.with_env(CAVEMEM_DB_PATH=str(box.data / "memory.db.v1.bak"))
    assert backup.search("invoice")


def test_an_upgrade_that_fails_is_not_started_by_every_hook(box, old):
    old.session().prompt("before")
    box.sql("ALTER TABLE sessions ADD COLUMN missed_briefing")
    box.session().prompt("first")
    eventually(lambda: list(box.data.glob("worker/*.upgrade-failed")))
    box.session().prompt("second")
    assert box.log().count('"upgrade"') == 1
    assert "doctor --fix" in box.cli("status", status=1).stderr
    box.cli("doctor", "--fix")
    assert box.texts() == ["before", "first", "second"]


def test_what_format_1_kept_as_prose_gets_its_structure(box, old):
    session = old.session("s")
    fix_rounding(session)
    session.tool("Grep", {"pattern": "quantize"}, "src/invoice.py")
    session.shell("cat .env", "x")
    with serve(old) as server:
        said = server.call(
            "summarize", session_id="s", summary="Cents.\nTwo lines.", next_steps="Ship"
        )
    old.cli("export", box.home / "old.jsonl")
    for place in (box, box.with_env(CAVEMEM_DB_PATH=str(box.home / "imported.db"))):
        place.cli("import", box.home / "old.jsonl")
        assert place.json("load-context")["last_session"] == said
        rows = map(json.loads, place.cli("export", "-").stdout.splitlines())
        assert [row["structure"] for row in rows if "structure" in row][:3] == [
            {"items": [["Use Decimal", "completed"], ["Tell finance", "pending"]]},
            {"query": "Grep pattern: quantize"},
            {"excluded": True},
        ]


def test_a_time_in_microseconds_that_format_1_stored_is_corrected(box, old):
    old.session("s").prompt("from a careless adapter")
    ((ts,),) = box.sql("SELECT ts FROM records")
    box.sql("UPDATE records SET ts = ts * 1000")
    box.sql("UPDATE sessions SET seen_at = seen_at * 1000, worked_at = worked_at * 1000")
    assert box.json("status")["records"] == 1
    assert box.sql("SELECT ts FROM records") == [(ts,)]
    assert "careless adapter" in box.session().start()


@pytest.mark.parametrize("damage", ["header", "page"])
def test_a_damaged_store_and_a_spool_of_format_1_are_saved(box, old, damage):
    old.cli(
        "import",
        stores.write_jsonl(box, stores.rows(box, [f"marker{n} " * 30 for n in range(300)])),
    )
    fix_rounding(old.session("s"))
    count, path = len(box.texts()), box.data / "memory.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        old.session("s").tool(
            "TodoWrite", {"todos": [{"content": "From the spool", "status": "pending"}]}
        )
    data = bytearray(path.read_bytes())
    at, size = (
        (0, 100)
        if damage == "header"
        else (data.index(b"marker150 marker150") // 4096 * 4096, 4096)
    )
    data[at : at + size] = b"\xaa" * size
    path.write_bytes(data)
    box.cli("doctor", "--fix")
    lost = count + 1 - len(box.texts())
    assert lost == 0 if damage == "header" else 0 < lost < 15
    assert format_of(box) == FORMAT
    assert box.search("marker299")
    assert "From the spool" in box.cli("load-context").stdout


def test_a_spool_file_of_a_later_format_waits_and_holds_nothing_up(box):
    later = box.write(".cavemem/spool/main/1.event", {"format": 99, "anything": []})
    with stores.write_lock(box):
        box.session().prompt("behind it")
    assert box.search("behind")
    assert spooled(box) == [later]


def test_an_old_server_leaves_new_events_alone_and_then_fails_clearly(box, old):
    with serve(old) as server:
        server.call("remember", text="before the upgrade")
        with no_process_starts(box):
            box.session().prompt("spooled by the new hook")
        assert server.call("search", query="upgrade")["hits"]  # it drains what it knows
        assert box.search("spooled")
        for tool, arguments in {"remember": {"text": "late"}, "forget": {"id": "1"}}.items():
            assert "newer cavemem" in server.text(tool, failed=True, **arguments)
    assert box.texts() == ["before the upgrade", "spooled by the new hook"]


@pytest.mark.parametrize(
    ("release", "refusal"),
    [(releases.FORMAT_1, "restart this program"), (releases.FORMAT_2, "no column")],
)
def test_an_old_program_that_holds_the_store_open_cannot_add_to_it(box, release, refusal):
    old = releases.running(box, release)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", HOLDS_THE_STORE], cwd=box.project, env=old.env(), **pipes
    ) as program:
        program.stdout.readline()
        box.cli("status")
        said, _ = program.communicate("\n")
    assert refusal in said
    assert box.texts() == ["before the upgrade"]


def test_an_old_worker_makes_way(box, old):
    old.configure(embedding={"provider": "none"})
    old.remember("kept")
    old.cli("start")
    box.cli("status")
    eventually(lambda: box.json("status")["worker"] == "not running")


def test_what_the_released_init_moved_is_not_taken_for_forgotten(box, old):
    old.remember("moved")
    old.cli("export", box.home / "before.jsonl")
    gone = old.remember("really forgotten")
    old.cli("export", box.home / "with it.jsonl")
    old.cli("forget", gone)
    old.cli("init")
    box.cli("export", box.home / "after.jsonl")
    for name in ("after.jsonl", "with it.jsonl"):
        box.cli("import", box.home / name)
    assert [hit["snippet"] for hit in box.search("moved forgotten")] == ["moved"]
    (box.data / "stores.json").unlink()  # the main store serves the project again
    assert box.json("import", box.home / "before.jsonl")["added"] == 1
