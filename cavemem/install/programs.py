"""Finding the paths by which IDEs should run us."""

import os
import shutil
import sys
import sysconfig
from functools import cache
from pathlib import Path

from cavemem.base.errors import CavememError


@cache
def find(name: str) -> str:
    """The path most likely to outlive an upgrade: a link on PATH beats what it points to."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
    folders.append(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    started = os.path.abspath(sys.argv[0])
    if Path(started).stem == "cavemem":
        folders.insert(0, os.path.dirname(os.path.realpath(started)))
    installed = shutil.which(name, path=os.pathsep.join(folders))
    if installed is None:
        raise CavememError(f"Cannot find the program {name} beside cavemem. Reinstall cavemem.")
    shims = [os.path.dirname(started), *os.get_exec_path(), os.path.expanduser("~/.local/bin")]
    for folder in filter(os.path.isabs, shims):
        link = shutil.which(name, path=folder)
        if link and link != installed and os.path.samefile(link, installed):
            return link
    return installed


def is_throwaway(program: str) -> bool:
    """In a temporary folder, a cache, or a virtual environment that no tool installer keeps."""
    import tempfile

    import platformdirs

    real = Path(os.path.realpath(program))
    passing = (tempfile.gettempdir(), platformdirs.user_cache_dir())
    if any(real.is_relative_to(os.path.realpath(folder)) for folder in passing):
        return True
    environment = real.parent.parent
    kept = any((environment / name).exists() for name in ("uv-receipt.toml", "pipx_metadata.json"))
    return (environment / "pyvenv.cfg").exists() and not kept and str(real) == program
