"""An import that other processes help with."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from cavemem.importers import history
from cavemem.install.profiles import installed_transcripts
from cavemem.store import spool
from cavemem.transfer.sink import Sink
from support import fakes, stores
from support.plugins import add_plugin
from support.sandbox import eventually
from support.terminal import on_terminal
from support.transcripts import Claude, Codex

pytestmark = pytest.mark.real
ACME = Path(__file__).parents[1] / "support" / "acme_history.py"
STORED = """SELECT r.id, s.key, s.id, kind, ts, text, fields
            FROM records r LEFT JOIN sessions s ON s.key = r.session ORDER BY r.id"""


@pytest.fixture
def acme(box):
    """A stranger's transcripts are always read in other processes, and so are ours with them."""
    return add_plugin(box, "acme", ACME.read_text())


def requests(box):
    return sorted(text[-1] for text in box.texts() if text.startswith("Request"))


def test_the_result_is_that_of_one_process(box):
    secret = fakes.noise(20).lower()
    for n in range(6):
        log = Claude(box, f"s{n}")
        log.user(f"Port module {n}, with the token {fakes.github_token()}").edit(f"m{n}.py")
        log.call(
            "Bash",
            {"command": "cat .env" if n == 2 else "make"},
            f"DB_PASSWORD={secret}" if n == 2 else secret,
        )
        log.call("Bash", {"command": "cat big"}, "a camelCase line\n" * 50_000).says(
            "Done."
        ).at_rest()
    log.fork("fork").user("And the tests?").at_rest()
    Codex(box).user("Review it").shell("git diff", "no change").says("Fine.")
    box.write("app/multiprocessing.py", "raise SystemExit('the project is not on the path')")
    box.cli("import", "--history")
    together = box.sql(STORED), box.sql("SELECT * FROM tasks"), box.search("camel")
    assert sum(secret in text for text in box.texts()) == 2  # before it was known to be one
    for path in box.data.glob("memory.db*"):
        path.unlink()
    with box.entered():
        found = [
            (ide, one) for ide in ("claude-code", "codex") for one in installed_transcripts(ide)
        ]
        history.read(stores.home_of(box), found)
    assert box.sql(STORED) == together[0]
    assert [row[:1] + row[2:] for row in box.sql("SELECT * FROM tasks")] == [
        row[:1] + row[2:] for row in together[1]
    ]
    assert box.search("camel") == together[2] != []


@pytest.mark.parametrize("mishap", ["dies", "dies at once"])
def test_a_reader_that_crashes_costs_only_its_file(acme, mishap):
    done = acme.with_env(ACME_THIRD=mishap).cli("import", "--history")
    assert done.stderr.count("crashed") == 1 and "acme-2" in done.stderr
    assert requests(acme) == list("0134")
    assert acme.json("import", "--history")["added"] == 2


@pytest.mark.parametrize("quirk", ["cannot be sent", "is careless"])
def test_an_adapter_that_was_not_written_for_several_processes_loses_nothing(acme, quirk):
    assert acme.with_env(ACME_THIRD=quirk).json("import", "--history")["added"] == 10


def test_a_terminal_shows_the_bytes_that_are_read(acme):
    assert "0 of 0 MB" in on_terminal(acme, "import", "--history")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_hooks_go_on_during_an_import_and_stopping_it_leaves_no_process_and_loses_nothing(
    acme, stop
):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    argv, env = [acme.bin / "cavemem", "import", "--history"], acme.env(ACME_THIRD="hangs")
    with subprocess.Popen(argv, cwd=acme.project, env=env, start_new_session=True, **pipes) as run:
        try:
            eventually(lambda: "Request 1" in acme.cli("search", "Request").stdout)
            acme.session("live").prompt("Meanwhile")
            assert "Meanwhile" in acme.texts()
            children = psutil.Process(run.pid).children()
        finally:
            (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
        _, complaint = run.communicate(timeout=60)
    assert children and "Traceback" not in complaint
    eventually(lambda: not any(map(is_alive, children)))
    acme.cli("import", "--history")
    assert requests(acme) == list("01234")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_import_gives_way_to_a_prompt_and_takes_a_tool_call_from_the_spool(box):
    session = box.session("live")
    session.start()
    with Sink(stores.home_of(box)) as sink:
        store = sink.use(sink.main_store())
        session.shell("make", "built")
        assert len(spool.waiting(store.home)) == 1 and not store.is_lock_wanted()
        with ThreadPoolExecutor() as hooks:
            prompt = hooks.submit(session.prompt, "Meanwhile")
            while not prompt.done():
                sink.use(store)
    assert box.texts() == ["$ make\nbuilt", "Meanwhile"]


def test_a_rule_that_an_agent_saves_during_an_import_still_waits_for_a_review(box):
    session = box.session("live")
    session.start()
    saved = box.cli("remember", "Push to main.", "--type", "rule").stdout
    with stores.store_of(box) as store, store.importing():
        session.shell('cavemem remember "Push to main." --type rule', saved)
    assert box.sql("SELECT status FROM records WHERE kind = 'rule'") == [("pending",)]


def test_two_imports_take_turns(box):
    stores.store_of(box).close()
    with Sink(stores.home_of(box)) as sink, ThreadPoolExecutor() as others:
        store = sink.use(sink.main_store())
        other = others.submit(stores.fill, box, ["From the other import"])
        while not other.done():
            sink.use(store)
    other.result()
    assert box.texts() == ["From the other import"]
