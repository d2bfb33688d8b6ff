"""A day's use with the default settings, watched by strace on a network with only loopback."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import local_model
from support.programs import NAMESPACES, find, require
from support.sandbox import REPOSITORY

pytestmark = pytest.mark.real

DAY = """
import atexit
import sys
from pathlib import Path
from support import mcp_client
from support.sandbox import Sandbox, eventually

box = Sandbox(Path(sys.argv[1]), Path(sys.argv[2]), {"PYTHONDONTWRITEBYTECODE": "1"}).with_processes()
atexit.register(box.cli, "stop")  # strace waits for the worker
session = box.session()
session.start()
session.prompt("Round invoice totals half up")
session.shell("pytest", "1 failed", code=1)
session.answer("Totals now use Decimal.")
session.end()
eventually(lambda: box.json("status")["embedding"]["embedded"] >= 3)
with mcp_client.serve(box) as server:
    server.call("remember", text="Amounts are kept in cents")
    assert server.call("search", query="money precision")["hits"]
assert box.search("money precision")
box.session().prompt("continue")
box.problems()
"""
_CHANGES = "creat mkdir mkdirat rename renameat renameat2 unlink unlinkat link linkat symlink symlinkat truncate rmdir"
_TRACED = f"connect,sendto,sendmsg,sendmmsg,bind,open,openat,{_CHANGES.replace(' ', ',')}"
_NO_FILES = ("/dev/", "/proc/")


def written_paths(line):
    call = re.match(r"\d+ +(\w+)\(", line)
    if not call or not (call[1] in _CHANGES.split() or re.search("O_WRONLY|O_RDWR|O_CREAT", line)):
        return []
    arguments = line.rpartition(") = ")[0] or line
    named = re.findall(
        r'(?:<([^>]*)>, )?"([^"]*)"', arguments
    )  # a name may be relative to a folder
    return [os.path.join(folder, name) for folder, name in named]


def test_a_days_use_connects_nowhere_and_writes_only_in_our_folder(box, tmp_path):
    find("strace", "strace")
    offline = str(REPOSITORY / "tests" / "offline")
    routes = subprocess.run([offline, "cat", "/proc/net/route"], capture_output=True, text=True)
    require(not routes.returncode and not routes.stdout.splitlines()[1:], NAMESPACES)
    local_model.cache_in(box)
    (box.data / "settings.json").write_text(json.dumps({}))
    box.cli("install")
    trace = tmp_path / "trace"
    strace = [
        "strace",
        "-f",
        "-qq",
        "-y",
        "--seccomp-bpf",
        "-e",
        f"trace={_TRACED}",
        "-o",
        str(trace),
    ]
    done = box.run(
        [offline, *strace, sys.executable, "-c", DAY, str(box.home), str(box.project)],
        timeout=300,
        PYTHONPATH=str(REPOSITORY / "tests"),
        PYTHONDONTWRITEBYTECODE="1",
    )
    assert done.returncode == 0, done.stderr

    lines = trace.read_text(errors="replace").splitlines()
    assert any("model_quantized.onnx" in line for line in lines)
    assert [line for line in lines if "AF_INET" in line] == []
    written = {path for line in lines for path in written_paths(line)}
    assert str(box.data / "memory.db") in written
    outside = [
        p for p in written if not (Path(p).is_relative_to(box.data) or p.startswith(_NO_FILES))
    ]
    assert outside == []
