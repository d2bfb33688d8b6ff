"""Real processes, killed at random points."""

import json
import random
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from faults import kills
from support import stores
from support.sandbox import eventually
from support.services import service

pytestmark = pytest.mark.real


def test_hooks(box):
    kills.verify(box, *kills.storm(box, 40))


def test_an_import_is_completed_by_the_next(box):
    file = stores.write_jsonl(box, stores.rows(box, [f"record {n} " * 20 for n in range(12_000)]))
    for seconds in (0.25, 0.5, 0.9, 1.1):
        with suppress(subprocess.TimeoutExpired):
            box.cli("import", file, timeout=seconds)
    box.cli("import", file)
    assert box.sql("SELECT count(*), count(DISTINCT text) FROM records") == [(12_000, 12_000)]
    assert box.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_server_loses_nothing_that_it_confirmed(box):
    confirmed, chance = [], random.Random(1)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    for round_ in range(4):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            ["cavemem", "mcp"], cwd=box.project, env=box.env(), **pipes
        ) as server:

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

            send(id="hello", method="initialize", params=hello)
            server.stdout.readline()
            send(method="notifications/initialized")
            for n in range(30):
                send(
                    id=f"{round_} {n}",
                    method="tools/call",
                    params={"name": "remember", "arguments": {"text": f"{round_} {n}"}},
                )
            confirmed += [
                json.loads(server.stdout.readline())["id"] for _ in range(chance.randrange(1, 20))
            ]
            server.kill()
    stored = box.texts()
    assert set(confirmed) <= set(stored)
    assert len(stored) == len(set(stored))
    assert box.sql("PRAGMA integrity_check") == [("ok",)]


def test_the_worker_goes_on_where_it_was_killed(box):
    stores.fill(box, [f"record {n}" for n in range(1500)])
    with service(
        lambda r: (200, {"embeddings": [[1.0, len(t), hash(t) % 7] for t in r.body["input"]]})
    ) as served:
        box.configure(
            embedding={"provider": "ollama", "endpoint": served.url, "idleShutdownMs": 200}
        )
        argv = [sys.executable, "-P", "-m", "cavemem.worker", box.data, box.data / "memory.db"]
        for pause in (0, 0.02, 0.05):
            with subprocess.Popen(argv, env=box.env()) as worker:
                eventually(lambda seen=len(served.requests): len(served.requests) > seen + 1)  # noqa: B008
                time.sleep(pause)
                worker.kill()
        box.run(argv)
    assert box.sql("SELECT count(*) FROM vectors") == [(1500,)]
