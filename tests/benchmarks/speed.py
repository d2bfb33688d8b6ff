"""What the hooks cost, against `python -c pass`.  PYTHONPATH=tests python -m benchmarks.speed"""

import argparse
import json
import resource
import sys
import uuid
from statistics import median

from benchmarks import corpus

RUNS = 41
# A child's peak memory starts at its parent's, so a bare interpreter starts and measures the hook.
_PEAK = """import os, sys
print(os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)[2].ru_maxrss)"""


def cpu(box, argv, stdin=""):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    box.run(argv, stdin=stdin).check_returncode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_mib(box, line, stdin=""):
    return int(box.run([sys.executable, "-S", "-c", _PEAK, line], 7200, stdin).stdout) / 1024


def baseline(box):
    return cpu(box, [sys.executable, "-c", "pass"])


def payload(box, event):
    fields = {
        "PostToolUse": {
            "tool_name": "Bash", "tool_use_id": uuid.uuid4().hex, "tool_input": {"command": "make test"},
            "tool_response": {"stdout": corpus.text(250), "stderr": ""},
        },
        "UserPromptSubmit": {"prompt": corpus.text(12)},
        "SessionStart": {"source": "startup"},
    }  # fmt: skip
    session = box.session(None if event == "SessionStart" else "timed")
    return json.dumps(session.payload(event, **fields[event]))


def hooks(box):
    for event in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
        line = box.read(".claude/settings.json")["hooks"][event][0]["hooks"][0]["command"]
        ratio = median(
            cpu(box, ["/bin/sh", "-c", line], payload(box, event)) / baseline(box)
            for _ in range(RUNS)
        )
        peak = peak_mib(box, f"{line} >/dev/null", payload(box, event))
        print(f"{event:17} {ratio:4.1f}x  peak {peak:.1f} MiB")
    if box.log() or not box.search("make test") or not box.session().start():
        sys.exit(f"the timed hooks did not do their work: {box.log()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=int, nargs="?", default=1000)
    count = parser.parse_args().records
    with corpus.sandbox() as box:
        box.cli("install")
        corpus.fill(box, count)
        unit = median(baseline(box) for _ in range(RUNS))
        print(f"{count:,} records; python -c pass takes {1000 * unit:.1f} ms")
        hooks(box)


if __name__ == "__main__":
    main()
