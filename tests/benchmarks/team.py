"""The first sync of many records, a sync with nothing new, and hooks with the server down."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import corpus, speed
from cavemem.team.member import Member
from support import stores
from support.postgres import Team, postgres


def seconds(box):
    with stores.store_of(box) as store:
        began = time.perf_counter()
        Member(store).sync()
        return time.perf_counter() - began


def idle(box):
    return f"{1000 * median(seconds(box) for _ in range(11)):.0f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=int)
    count = parser.parse_args().records
    with postgres() as server, tempfile.TemporaryDirectory() as root:
        team = Team(server, Path(root))
        sender, receiver = team.member("sender"), team.member("receiver")
        sender.configure(team={"shareProjects": ["app"]})
        print(f"nothing new, empty store: {idle(sender)}")
        stores.fill(sender, [corpus.text(30) for _ in range(count)], kind="fact")
        print(
            f"{count:,} records: sent in {seconds(sender):.0f} s, received in {seconds(receiver):.0f} s"
        )
        assert len(receiver.texts()) == count
        print(f"nothing new: {idle(sender)} for the sender, {idle(receiver)} for the receiver")
        receiver.cli("install")
        for state in ("up", "down"):
            print(f"hooks with the server {state}:")
            for event in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
                speed.hook(receiver, event)
            server.kill()
