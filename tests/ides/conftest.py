import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from support.programs import NAMESPACES, require
from support.sandbox import IDE_BIN, REPOSITORY, Sandbox, eventually


@pytest.fixture
def box():
    """A sandbox with the real IDEs on PATH."""
    require(IDE_BIN.exists(), "npm, and then run `tests/run --all`")
    routes = Path("/proc/net/route")  # IDEs run only on loopback, under tests/offline
    require(routes.exists() and not routes.read_text().splitlines()[1:], NAMESPACES)
    # Codex refuses a home in the system's temporary folder, and other IDEs read parent folders.
    parent = Path("/var/tmp") if os.access("/var/tmp", os.W_OK) else REPOSITORY / ".tools"
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as root:
        Path(root, "tmp").mkdir()
        made = Sandbox.create(Path(root), has_processes=True).with_ides().with_goose()
        yield made.with_env(TMPDIR=f"{root}/tmp", SHELL="/bin/bash")
        with suppress(AssertionError):  # they may take a moment to notice that their IDE has gone
            eventually(lambda: not processes_at_home(made.home), 20)
        left = processes_at_home(made.home)
        for pid in left:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert not left, "a daemon was left running"


def processes_at_home(home):
    """The command lines, by process id, of all that this test started with its scratch home."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"HOME={home}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found[int(process.name)] = (process / "cmdline").read_bytes()
    return found
