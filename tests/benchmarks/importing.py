"""`import --history` by the clock, on real sessions: a .tar.xz of PROJECT/IDE/*.jsonl.

With --beside, another build's `cavemem` imports the same files, turn about. With --megabytes, the
sessions are copied until they have each size, and half of the copies belong to the current project.
"""

import argparse
import re
import subprocess
import time
from contextlib import suppress
from datetime import datetime, timedelta
from statistics import median

import psutil

from benchmarks import corpus, size
from benchmarks.speed import payload
from support.transcripts import Claude

ROUNDS = 5
TASK = "Port the quokka importer to the new ledger"
_UUID = re.compile(
    r'("(?:sessionId|uuid|parentUuid|promptId|id|turn_id)": ?")[0-9a-f]{4}(?=[0-9a-f]{4}-)'
)
_DATE = re.compile(r'("timestamp": ?")(\d{4}-\d\d-\d\d)')
_FOLDER = re.compile(r'"cwd": ?"([^"]+)"')


def timed(box, program):
    began = time.monotonic()
    box.run([program, "import", "--history"], 3600).check_returncode()
    return time.monotonic() - began


def empty(box):
    for path in box.data.glob("memory.db*"):
        path.unlink()


def beside(box, other):
    times = {"cavemem": [], other: []}
    for _ in range(ROUNDS):
        for program, seconds in times.items():
            empty(box)
            seconds.append(timed(box, program))
    ours, theirs = map(median, times.values())
    print(f"{ours:.2f} s beside {theirs:.2f} s: {ours / theirs:.0%} (medians of {ROUNDS})")


def multiply(box, source, megabytes, days_apart):
    """Each copy has ids of its own, and is older than the one before."""
    files = sorted(source.rglob("*.jsonl"), key=lambda path: path.name)
    written = copy = 0
    while True:
        for path in files:
            if written > megabytes * 1e6:
                return written / 1e6
            text = _UUID.sub(rf"\g<1>{copy:04x}", path.read_text())
            text = re.sub(r'"(toolu|call)_(?!id")', rf'"\1_{copy}', text)
            text = _DATE.sub(
                lambda found, days=copy * days_apart: found[1] + earlier(found[2], days), text
            )
            if copy % 2 == 0 and (folder := _FOLDER.search(text)):
                text = text.replace(folder[1], str(box.project))
            place = path.relative_to(source).parent / f"copy-{copy}" / path.name
            written += box.write(place, text).stat().st_size
        copy += 1


def earlier(date, days):
    return f"{datetime.fromisoformat(date) - timedelta(days):%Y-%m-%d}"


def watched(box, meanwhile=lambda: None):
    """The seconds of an import, and the most memory that all its processes had at once."""
    began, peak = time.monotonic(), 0
    argv = [box.bin / "cavemem", "import", "--history"]
    with subprocess.Popen(argv, cwd=box.project, env=box.env(), stdout=subprocess.DEVNULL) as run:
        main = psutil.Process(run.pid)
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [main, *main.children(True)]))
            meanwhile()
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.5)
    assert run.returncode == 0
    return time.monotonic() - began, peak / 2**20


def hook_seconds(box):
    given = payload(box, "PostToolUse")
    began = time.monotonic()
    box.run(["cavemem-hook", "claude-code", "PostToolUse"], stdin=given).check_returncode()
    return time.monotonic() - began


def in_use(box):
    """Ask for the hand-off until it comes, and fire hooks from then on."""
    began, waits, hooks = time.monotonic(), [], []

    def use():
        if waits:
            hooks.append(hook_seconds(box))
        elif TASK in box.run(["cavemem", "handoff"]).stdout:
            waits.append(time.monotonic() - began)

    watched(box, use)
    ((stored,),) = box.sql(
        "SELECT count(*) FROM records r JOIN sessions s ON s.key = r.session WHERE s.id = 'timed'"
    )
    idle = median(hook_seconds(box) for _ in range(21))
    print(f"  the hand-off came after {waits[0]:.1f} s")
    print(
        f"  {stored} of {len(hooks)} hooks were stored; median {median(hooks) * 1000:.0f} ms, "
        f"slowest {max(hooks) * 1000:.0f} ms, and {idle * 1000:.0f} ms afterwards"
    )


def at_size(source, megabytes, days_apart):
    with corpus.sandbox() as box:
        written = multiply(box, source, megabytes, days_apart)
        Claude(box, "open").user(TASK).edit("importer.py").at_rest()
        first, peak = watched(box)
        second = timed(box, "cavemem")
        print(
            f"{written:,.0f} MB, {box.json('status')['records']:,} records: {first:.1f} s, peak {peak:.0f} MiB; "
            f"again {second:.2f} s ({second / first:.1%})"
        )
        empty(box)
        in_use(box)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--beside", metavar="PROGRAM")
    parser.add_argument("--megabytes", type=int, nargs="*", default=[])
    parser.add_argument("--days-apart", type=int, default=30, help="between two copies")
    options = parser.parse_args()
    with corpus.sandbox() as home:
        size.lay_out(home, options.archive)
        if options.beside:
            beside(home, options.beside)
        for wanted in options.megabytes:
            at_size(home.home, wanted, options.days_apart)
