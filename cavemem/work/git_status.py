"""Asking git about a checkout. Edits by shell scripts show nowhere else."""

import os
import select
import sys
import time

from cavemem.base import executables

_DEADLINE = 0.5  # seconds
_MAX_BYTES = 1 << 20
_KILL = 9
_LOG = ("log", "--no-show-signature", "-z", "--max-count=1000", "--format=%H %s")
_STATUS = ("-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames")


def uncommitted(worktree: str) -> list[str]:
    """The changed and untracked paths, or none if git is missing, fails or is slow."""
    return [entry[3:] for entry in _entries(worktree, _STATUS) or ()]


def history(worktree: str) -> list[tuple[str, str]] | None:
    """The hash and the subject of the checkout's latest commits. None if git cannot be run there."""
    entries = _entries(worktree, _LOG)
    if entries is None:
        return None
    return [(entry.partition(" ")[0], entry.partition(" ")[2]) for entry in entries]


def _entries(worktree: str, arguments: tuple[str, ...]) -> list[str] | None:
    if not os.path.exists(os.path.join(worktree, ".git")):
        return None
    # Another repository's GIT_DIR may be set.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_OPTIONAL_LOCKS"] = "0"
    program = executables.find("git.exe" if sys.platform == "win32" else "git")
    if program is None:
        return None
    try:
        printed = _run([program, "-C", worktree, *arguments], env)
    except OSError:
        return None
    return printed.decode(errors="replace").split("\0")[:-1]


def _run(argv: list[str], env: dict[str, str]) -> bytes:
    if sys.platform == "win32":
        import subprocess

        try:
            return subprocess.run(
                argv,
                env=env,
                stdin=subprocess.DEVNULL,  # a server's own stdin would make git hang
                capture_output=True,
                timeout=_DEADLINE,
                creationflags=subprocess.CREATE_NO_WINDOW,
            ).stdout
        except subprocess.TimeoutExpired:
            return b""
    reading, writing = os.pipe()
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, writing, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    with open(reading, "rb", buffering=0) as pipe:
        try:
            child = os.posix_spawn(argv[0], argv, env, file_actions=streams)
        finally:
            os.close(writing)
        printed = b""
        deadline = time.monotonic() + _DEADLINE
        while len(printed) < _MAX_BYTES:
            ready, _, _ = select.select([pipe], [], [], max(deadline - time.monotonic(), 0))
            chunk = pipe.read(_MAX_BYTES) if ready else b""
            if not chunk:
                break
            printed += chunk
    os.kill(child, _KILL)  # it has finished, or is out of time
    os.waitpid(child, 0)
    return printed
