"""Finding the paths by which IDEs should run us."""

import filecmp
import os
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

from cavemem.base import executables
from cavemem.base.errors import CavememError


@cache
def find(name: str) -> str:
    """The path most likely to outlive an upgrade: a link on PATH beats what it points to."""
    if sys.platform == "win32":
        name += ".exe"  # not a `.cmd` of the npm package
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
    folders.append(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    shims = [*os.get_exec_path(), os.path.expanduser("~/.local/bin")]
    started = sys.argv[0]
    if os.path.dirname(
        started
    ):  # on Windows it may be a bare name, which says nothing of its place
        shims.insert(0, os.path.dirname(os.path.abspath(started)))
        if Path(started).stem == "cavemem":
            folders.insert(0, os.path.dirname(os.path.realpath(started)))
    installed = executables.find(name, folders)
    if installed is None:
        raise CavememError(f"Cannot find the program {name} beside cavemem. Reinstall cavemem.")
    for folder in shims:
        link = executables.find(name, [folder])
        if link and link != installed and is_same(link, installed):
            return os.path.normpath(link)
    return installed


def is_same(program: str, other: str) -> bool:
    """On Windows, installers put a copy of the launcher on PATH in place of a link."""
    if sys.platform == "win32":
        return filecmp.cmp(program, other, shallow=False)
    return os.path.samefile(program, other)


def is_throwaway(program: str) -> bool:
    """In a temporary folder, a cache, or a virtual environment that no tool installer keeps."""
    real = Path(os.path.realpath(program))
    passing = (tempfile.gettempdir(), platformdirs.user_cache_dir())
    if any(real.is_relative_to(os.path.realpath(folder)) for folder in passing):
        return True
    environment = real.parent.parent
    kept = any((environment / name).exists() for name in ("uv-receipt.toml", "pipx_metadata.json"))
    return (environment / "pyvenv.cfg").exists() and not kept and str(real) == program
