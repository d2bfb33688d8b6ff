"""The first mirror of a store, the same through a pipe, idle syncs, and hooks with the server down.

SOURCE is a number of invented records, or a .tar.xz of real sessions.
"""

import argparse
import shlex
import tempfile
import time
from pathlib import Path

from benchmarks import corpus, size, speed
from benchmarks.team import idle
from cavemem.store.model import LOCAL
from support.postgres import Team, postgres

_RECORDS = f"SELECT uuid, text FROM records WHERE kind NOT IN {LOCAL} ORDER BY uuid"


def timed(label, box, line):
    began = time.monotonic()
    peak = speed.peak_mib(box, f"{line} >/dev/null")
    print(f"{label}: {time.monotonic() - began:.0f} s, peak {peak:.0f} MiB")


def fill(box, source):
    if source.isdigit():
        corpus.fill(box, int(source))
    else:
        size.lay_out(box, source)
        box.cli("import", "--history", timeout=3600)
    print(f"{box.json('status')['records']:,} records")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    with postgres() as server, tempfile.TemporaryDirectory() as root:
        team = Team(server, Path(root))
        desk, laptop = team.mirroring("alice", "desk"), team.mirroring("alice", "laptop")
        print(f"nothing new, empty store: {idle(desk)}")
        fill(desk, parser.parse_args().source)
        timed("sending", desk, "cavemem team sync")
        timed("receiving", laptop, "cavemem team sync")
        third = team.machine("third")
        export = f"HOME={shlex.quote(str(desk.home))} cavemem export -"
        timed("through a pipe", third, f"{export} | cavemem import --strict -")
        sent = dict(desk.sql(_RECORDS))
        for box in (laptop, third):
            received = dict(box.sql(_RECORDS))
            assert received.keys() == sent.keys()
            print(f"{sum(text != sent[uuid] for uuid, text in received.items())} texts differ")
        print(f"nothing new: {idle(desk)} for the sender, {idle(laptop)} for the receiver")
        laptop.cli("install")
        for state in ("up", "down"):
            print(f"hooks with the server {state}:")
            for event in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
                speed.hook(laptop, event)
            server.kill()
