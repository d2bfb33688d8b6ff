"""Starting an IDE in place of this process."""

import os
import shlex
import signal
import subprocess
import sys

from cavemem.base import executables
from cavemem.base.errors import CavememError
from cavemem.install import programs
from cavemem.plugin.target import powershell_word


def own_command() -> str:
    """An agent may use a login shell, which sets PATH anew. On Windows, quotes differ by shell."""
    if sys.platform == "win32":
        return "cavemem"
    return shlex.quote(programs.find("cavemem"))


def as_typed(argv: list[str], folder: str) -> str:
    if sys.platform == "win32":
        return (
            f"cd -LiteralPath {powershell_word(folder)}; & {' '.join(map(powershell_word, argv))}"
        )
    return f"cd {shlex.quote(folder)} && {shlex.join(argv)}"


def start(argv: list[str], folder: str, env: dict[str, str]) -> None:
    program = executables.find(argv[0])
    if program is None:
        raise CavememError(
            f"{argv[0]} is not on PATH. Install it, or choose another IDE with --in."
        )
    program = os.path.abspath(program)
    os.chdir(folder)
    if sys.platform == "win32":  # it has no exec
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the IDE's to handle
        sys.exit(subprocess.run([program, *argv[1:]], env=env).returncode)
    os.execve(program, argv, env)
