"""Deleting all of cavemem's own data.

The user may have pointed CAVEMEM_HOME or dataDir at a folder that holds other things, so only the
names that we write are deleted, and a folder goes only if that leaves it empty.
"""

import os
import shutil
from contextlib import ExitStack, suppress
from glob import escape
from pathlib import Path

from cavemem.base import files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.store import backups, locks

_SLUG = "[0-9a-f]" * 16
_IN_HOME = (
    "settings.json",
    "settings.json.lock",
    "stores.json",
    "stores.lock",
    "pauses.json",
    "pauses.json.lock",
    "adapters.json",
    "install.lock",
    f"{'[0-9a-f]' * 8}.lost",
    "logs/cavemem.log*",
    "backups/configs",
    f"receipts/*/*-{_SLUG}.json",
    "spool/main",
    f"spool/{_SLUG}",
    "team/main.json*",
    f"team/{_SLUG}.json*",
    f"worker/{_SLUG}.*",
    f"off/{_SLUG}*",
    f"secret-files/{_SLUG}.json*",
)
_FOLDERS = (
    "receipts/*",
    "receipts",
    "logs",
    "backups",
    "spool",
    "team",
    "worker",
    "off",
    "secret-files",
)
_BESIDE_A_STORE = (
    "",
    "-wal",
    "-shm",
    "-journal",
    ".*.lock",
    ".reading*",
    ".rebuilding*",
    ".importing",
)


def stores(home: Home) -> list[Home]:
    """Those that exist, the projects' own included."""
    return [store for store in home.every_store() if os.path.exists(store.database)]


def delete_all(home: Home) -> None:
    found = stores(home)
    own_folders = [Path(store.database).parent for store in found if store.is_project_store()]
    _refuse_if_in_use(found)
    for store in [home, *found]:
        path = Path(store.database)
        for suffix in _BESIDE_A_STORE:
            _delete(path.parent, escape(path.name) + suffix)
        for backup in backups.every(store.database):
            files.remove(backup)
    for folder in own_folders:
        _delete(folder, ".gitignore")
    root = Path(home.folder)
    for pattern in _IN_HOME:
        _delete(root, pattern)
    inner = [folder for pattern in _FOLDERS for folder in root.glob(pattern)]
    for folder in [*own_folders, *inner, root]:
        with suppress(OSError):  # it holds something of the user's
            folder.rmdir()


def _refuse_if_in_use(found: list[Home]) -> None:
    with ExitStack() as held:
        for store in found:
            lock = files.try_lock(locks.use_file(store.database))
            if lock is None:
                raise CavememError(
                    f"Another program is using {store.database}, so nothing was deleted. "
                    "Close your IDEs and the viewer, and run this again."
                )
            held.enter_context(lock)


def _delete(folder: Path, pattern: str) -> None:
    for path in list(folder.glob(pattern)):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            files.remove(str(path))
