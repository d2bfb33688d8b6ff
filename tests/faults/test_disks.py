"""A full disk and a read-only one: real mounts, in a namespace of their own."""

import json
import os
import shutil
import subprocess

import pytest

from support import stores
from support.programs import NAMESPACES, require

pytestmark = pytest.mark.real

UNSHARE = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
PRELUDE = """
set -e
mount -t tmpfs -o size=8m,mode=700 none "$HOME/.cavemem"
cavemem config set embedding.autoStart false >/dev/null
say() { printf '{"session_id": "s", "cwd": "%s", "prompt": "%s"}' "$PWD" "$1" | cavemem-hook claude-code UserPromptSubmit; }
say "marker before"
"""


def on_a_small_disk(box, script):
    works = shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"]).returncode
    require(works, NAMESPACES)
    done = box.run([*UNSHARE, "sh", "-c", PRELUDE + script])
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def failures(report):
    return {check["name"] for check in report["checks"] if check["status"] == "fail"}


def test_a_full_disk_blocks_nobody_and_doctor_tells_of_the_loss(box):
    full, freed, fixed, found = on_a_small_disk(box, """
        cat /dev/zero > "$HOME/.cavemem/ballast" 2>/dev/null || true
        say "marker during"
        cavemem doctor --json || true
        rm "$HOME/.cavemem/ballast"
        say "marker after"
        cavemem doctor --json || true
        cavemem doctor --fix --json
        cavemem search marker --json
    """)  # fmt: skip
    assert [failures(full), failures(freed), failures(fixed)] == [
        {"disk", "lost-events"},
        {"lost-events"},
        set(),
    ]
    assert {hit["snippet"] for hit in found["hits"]} == {"marker before", "marker after"}


def test_a_read_only_home_blocks_nobody_and_doctor_says_so(box):
    (report,) = on_a_small_disk(box, """
        mount -o remount,ro "$HOME/.cavemem"
        say "marker during"
        cavemem doctor --fix --json || true
    """)  # fmt: skip
    assert failures(report) == {"database"}


def test_an_erasure_that_has_no_room_is_finished_when_there_is(box):
    file = stores.write_jsonl(box, stores.rows(box, [f"record {n} " * 100 for n in range(2000)]))
    script = f"""
        cavemem import '{file}' >/dev/null
        cavemem remember Zanzibarco >/dev/null
        free=$(df -k --output=avail "$HOME/.cavemem" | tail -1)
        head -c $((free - 1500))k /dev/zero > "$HOME/.cavemem/ballast"
        held() {{ cat "$HOME"/.cavemem/memory.db* | grep -aci zanzibar || true; }}
        cavemem forget --matching Zanzibarco --yes
        cavemem doctor --json || true
        held
        rm "$HOME/.cavemem/ballast"
        cavemem status >/dev/null
        held
    """
    forgotten, report, held_before, held_after = on_a_small_disk(box, script)
    assert "MB of free disk space" in forgotten["warnings"][0]
    assert failures(report) == {"erasure"}
    assert (bool(held_before), held_after) == (True, 0)
