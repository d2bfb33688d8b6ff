"""Hooks killed at random points, among many writers.  python -m faults.kills 1000"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

WRITERS = 16


def storm(box, kills):
    """Returns the markers of the hooks that returned, and of those that were killed."""
    quota = Semaphore(kills)
    returned, killed = [], []

    def write(writer):
        chance, session, took = random.Random(writer), box.session(), 0.1
        for n in range(sys.maxsize):
            marker = f"w{writer}n{n}"
            argv = [box.bin / "cavemem-hook", "claude-code", "UserPromptSubmit"]
            began = time.monotonic()
            with subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=box.env()
            ) as hook:
                hook.stdin.write(
                    json.dumps(session.payload("UserPromptSubmit", prompt=marker)).encode()
                )
                hook.stdin.close()
                try:  # late in its life, which is when it writes
                    hook.wait(took * chance.uniform(0.5, 1.1) if n % 3 else 120)
                    took = time.monotonic() - began
                except subprocess.TimeoutExpired:
                    hook.kill()
            (killed if hook.returncode else returned).append(marker)
            if hook.returncode and not quota.acquire(blocking=False):
                return

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write, range(WRITERS)))
    return returned, killed


def verify(box, returned, killed):
    box.search("anything")  # drains the spool
    stored = Counter(box.texts())
    assert set(returned) <= set(stored) <= {*returned, *killed}
    assert set(stored.values()) == {1}
    assert box.sql("PRAGMA integrity_check") == [("ok",)]
    assert box.json("status")["records"] == len(stored)
    assert [check for check in box.problems() if check["status"] == "fail"] == []
    return len(stored) - len(returned)


if __name__ == "__main__":
    from benchmarks import corpus

    with corpus.sandbox() as home:
        done, dead = storm(home, int(sys.argv[1]))
        late = verify(home, done, dead)
        print(
            f"{len(dead)} killed, {late} of them after saving; {len(done)} returned; none lost or doubled"
        )
