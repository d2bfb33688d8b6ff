"""Hooks while a store of format 1 is upgraded: how long they take, and whether an event is lost."""

import argparse
import json
import time
from statistics import median

from benchmarks import corpus, speed
from support import releases

EVENTS = ("PostToolUse", "UserPromptSubmit", "SessionStart")
ROUNDS = 40


def fire(box, event):
    payload = speed.payload(box, event).encode()
    began = time.perf_counter()
    box.hook("claude-code", event, payload)
    return time.perf_counter() - began


def rounds(box):
    """Each hook's event and seconds, and whether it met the upgrade."""
    found = []
    for _ in range(ROUNDS):
        for event in EVENTS:
            seconds = fire(box, event)
            found.append((event, seconds, any((box.data / "spool").glob("*/*"))))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=int)
    count = parser.parse_args().records
    with corpus.sandbox() as home:
        old = releases.running(home)
        old.cli("install")
        corpus.fill(old, count)
        during = rounds(home)
        usual = rounds(home)
        stored = home.json("status")["records"] - count
        for name in EVENTS:
            typical = median(seconds for event, seconds, _ in usual if event == name)
            slowest = max(seconds for event, seconds, _ in during if event == name)
            noise = max(seconds for event, seconds, _ in usual if event == name)
            print(
                f"{name:17} usually {1000 * typical:.0f} ms; the slowest took {slowest / typical:.1f} "
                f"times that around the upgrade, and {noise / typical:.1f} times later"
            )
        spooled = sum(met for _, _, met in during)
        print(f"{spooled} hooks met the upgrade; {stored} of {2 * 2 * ROUNDS} records are stored")
        assert home.log() == "", json.dumps(home.log())
