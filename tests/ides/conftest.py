import os
import socket
import tempfile
from pathlib import Path

import pytest

from support.sandbox import IDE_BIN, REPOSITORY, Sandbox


@pytest.fixture
def box():
    """A sandbox with the real IDEs on PATH."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not IDE_BIN.exists():
        give_up("the real IDEs are not installed: run tests/setup")
    routes = Path("/proc/net/route")
    if not routes.exists() or routes.read_text().splitlines()[1:]:
        give_up(f"IDEs run only on loopback (tests/offline), not with {socket.if_nameindex()}")
    # Codex refuses a home in the system's temporary folder, and other IDEs read parent folders.
    parent = Path("/var/tmp") if os.access("/var/tmp", os.W_OK) else REPOSITORY / ".tools"
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as root:
        Path(root, "tmp").mkdir()
        yield Sandbox.create(Path(root)).with_ides().with_env(TMPDIR=f"{root}/tmp")
