import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from support.sandbox import eventually
from support.workers import workers

pytestmark = pytest.mark.real


def test_start_stop_and_restart(box):
    box.configure(embedding={"provider": "none"})
    assert "was not running" in box.cli("stop").stdout
    box.cli("start")
    assert "already" in box.cli("start").stdout
    (first,) = workers(box)
    box.cli("restart")
    (second,) = workers(box)
    assert first != second
    assert box.json("status")["worker"] == "running"
    assert not any("socket" in os.readlink(fd) for fd in Path(f"/proc/{second}/fd").glob("[0-3]"))
    box.cli("stop")
    eventually(lambda: not workers(box))


def test_many_hooks_start_one_worker_which_leaves_when_idle(box):
    box.configure(
        embedding={"provider": "none", "autoStart": True, "idleShutdownMs": 1500},
        retention={"maxRecords": 999},
    )

    def fire(n):
        box.session().end()
        return len(workers(box))

    with ThreadPoolExecutor(20) as pool:
        assert max(pool.map(fire, range(200))) == 1
    eventually(lambda: not workers(box))
    assert box.json("status")["jobs"] == 0


def test_a_killed_worker_is_not_running_and_nothing_gets_its_signal(box):
    box.configure(embedding={"provider": "none"})
    box.cli("start")
    os.kill(*workers(box), signal.SIGKILL)
    eventually(lambda: not workers(box))
    with subprocess.Popen(["sleep", "60"]) as editor:
        for lock in (box.data / "worker").iterdir():
            lock.write_text(str(editor.pid))  # as if its id had been noted, and then reused
        assert box.json("status")["worker"] == "not running"
        box.cli("restart")
        assert editor.poll() is None
        editor.kill()
    assert len(workers(box)) == 1


def test_it_works_from_our_own_folder_and_imports_nothing_from_the_repository(box):
    box.configure(embedding={"provider": "none"}, retention={"maxRecords": 1})
    tree = box.worktree("passing")
    box.write("passing/json.py", "raise SystemExit")
    tree.cli("start")
    shutil.rmtree(tree.project)
    assert psutil.Process(workers(box)[0]).cwd() == str(box.data)
    session = box.session()
    session.prompt("old")
    session.prompt("new")
    session.end()
    eventually(lambda: box.texts() == ["new"])
