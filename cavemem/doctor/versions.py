"""Comparing an IDE's version with those that its adapter was tested with."""

import re
import subprocess
from collections.abc import Iterator

from cavemem.base import executables
from cavemem.doctor.hook_probe import NO_WINDOW
from cavemem.plugin.ide import Finding, Ide

_VERSION = re.compile(r"(?<![\d.])(\d+)(?:\.\d+)+")
_SECONDS = 10


def findings(ide: Ide) -> Iterator[Finding]:
    version = untested(ide)
    if version:
        detail = (
            f"{ide.name} is at {version}, a newer major version than was tested ({ide.verified})"
        )
        remedy = (
            f"Send a prompt in {ide.name}, and look for it in `cavemem sessions`. Upgrade cavemem."
        )
        yield Finding("version", "warn", detail, remedy)


def untested(ide: Ide) -> str:
    """The installed version, if its first number is higher than that of any in `Ide.verified`."""
    tested = [int(major) for major in _VERSION.findall(ide.verified)]
    found = _VERSION.search(_printed_version(ide)) if tested else None
    return found[0] if found and int(found[1]) > max(tested) else ""


def _printed_version(ide: Ide) -> str:
    names = [*ide.programs, *(ide.launch("")[:1] if ide.launch else ())]
    program = next(filter(None, map(executables.find, names)), None)
    if program is None:
        return ""
    try:
        done = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace") if done.returncode == 0 else ""
