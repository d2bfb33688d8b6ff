"""Notes by meaning: the prompt hook asks the worker, and uses keywords when it cannot."""

import json
import os
import signal
import socket
import stat
import threading

import pytest

from cavemem.base import worker_socket
from support import stores
from support.sandbox import Sandbox, eventually
from support.workers import workers

pytestmark = pytest.mark.real

NOTE = "Money is stored as integer cents; never use floats for amounts."
BY_MEANING = "Compute the refund total in dollars for the order"
BY_KEYWORD = "Is money stored as integer cents?"


@pytest.fixture
def noted(tmp_path):
    """Its home's path is too long for a socket's address."""
    box = Sandbox.create(tmp_path / ("deep" * 25), has_processes=True).with_models()
    box.remember(NOTE)
    box.remember("The office plants are watered on Fridays.")
    box.configure(context={"briefing": False})
    yield box
    box.cli("stop")


def test_session_start_wakes_the_worker_which_matches_by_meaning_until_it_freezes(noted):
    box = noted
    assert box.session().prompt(BY_MEANING) == ""
    box.cli("reindex")  # so that the worker has no other work
    box.configure(embedding={"autoStart": True})
    box.session().start()
    (worker,) = eventually(lambda: workers(box))
    told = eventually(lambda: box.session().prompt(BY_MEANING))
    assert NOTE in told and "plants" not in told
    assert box.session().prompt("Rewrite the parser's error messages in French") == ""
    assert box.repository("other").session().prompt(BY_MEANING) == ""
    assert "note" not in [hit["kind"] for hit in box.recall(BY_MEANING)]
    (path,) = (box.data / "worker").glob("*.sock")
    assert {stat.S_IMODE(place.stat().st_mode) for place in (path, path.parent)} == {0o600, 0o700}

    with stores.write_lock(box):  # so that it does not freeze with the lock in its hands
        os.kill(worker, signal.SIGSTOP)
    try:
        assert NOTE in box.session().prompt(BY_KEYWORD)
    finally:
        os.kill(worker, signal.SIGKILL)
    box.configure(embedding={"autoStart": False})
    assert NOTE in box.session().prompt(BY_KEYWORD)


@pytest.mark.parametrize("reply", [{"version": "0", "notes": [[2, 0.9]]}, [], "", {"notes": 1}])
def test_a_worker_of_another_version_is_not_believed(noted, reply):
    home = stores.home_of(noted)
    os.makedirs(os.path.dirname(worker_socket.path(home)), exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listening, worker_socket.address(home) as name:
        listening.bind(name)
        listening.listen()

        def answer():
            with listening.accept()[0] as connection:
                connection.makefile("rb").read()
                connection.sendall(json.dumps(reply).encode())

        threading.Thread(target=answer, daemon=True).start()
        told = noted.quick_session().prompt(BY_KEYWORD)
    assert NOTE in told and "plants" not in told
    assert noted.log() == ""
