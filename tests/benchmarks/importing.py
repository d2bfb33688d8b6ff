"""Rate and peak memory of `import --history`, on copies of real Claude Code transcripts."""

import argparse
import json
import re
import sys
import time
from pathlib import Path

from benchmarks import corpus
from benchmarks.speed import peak_mib


def multiply(box, source, megabytes):
    """Each copy gets ids of its own, so that none is taken for a repeat."""
    texts = {path.name: path.read_text() for path in source.rglob("*.jsonl")}
    size = copy = 0
    while size < megabytes * 1e6:
        for name, text in texts.items():
            text = re.sub(
                r'("(?:sessionId|uuid|id|tool_use_id|agentId)":\s*")', rf"\g<1>{copy}-", text
            )
            size += box.write(f".claude/projects/copy-{copy}/{name}", text).stat().st_size
        copy += 1
    return size / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("megabytes", type=int)
    options = parser.parse_args()
    with corpus.sandbox() as home:
        written = multiply(home, options.folder, options.megabytes)
        began = time.monotonic()
        peak = peak_mib(home, "cavemem import --history --json > report.json")
        seconds = time.monotonic() - began
        added = json.loads((home.project / "report.json").read_text())["added"]
        print(
            f"{written:,.0f} MB, {added:,} records in {seconds:.0f} s: {written / seconds:.1f} MB/s, peak {peak:.0f} MiB"
        )
        sys.exit(not added)
