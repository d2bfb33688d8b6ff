"""Writing a plan's files: all of them or none, each one atomically, after a backup."""

import difflib
import os
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cavemem.base import files, ids
from cavemem.install.document import ConfigError, Document, read

BACKUPS_KEPT = 5  # per file


class Conflict(Exception):
    """Another program wrote a file after we had read it."""


def diff(document: Document, context: int = 2) -> list[str]:
    old, new = (
        (data or b"").decode("utf-8-sig", "replace").splitlines()
        for data in (document.original, document.content)
    )
    was = "/dev/null" if document.original is None else str(document.path)
    now = str(document.path) if document.exists else "/dev/null"
    return list(difflib.unified_diff(old, new, was, now, lineterm="", n=context))


def missing_folders(edits: Iterable[Document]) -> list[str]:
    parents = (parent for edit in edits if edit.exists for parent in _real(edit.path).parents)
    return list(dict.fromkeys(str(parent) for parent in parents if not parent.exists()))


def read_only_part(path: Path) -> Path | None:
    """The file or the folder that keeps us from writing this file."""
    real = _real(path)
    folder = next(parent for parent in real.parents if parent.exists())
    for part in [real, folder] if real.exists() else [folder]:
        # Root may write anything, but a missing write bit is still the user's wish.
        if not (part.stat().st_mode & 0o222 and os.access(part, os.W_OK)):
            return part
    return None


def check_writable(edits: Iterable[Document]) -> None:
    for edit in edits:
        path = read_only_part(edit.path)
        if path:
            raise ConfigError(
                f"{path} is read-only, so nothing was changed. Make it writable, or make "
                f"this change to {edit.path} yourself:\n{_snippet(edit)}"
            )


def write_all(edits: Sequence[Document], backups: Path) -> None:
    for edit in edits:
        _back_up(edit, backups)
    written: list[Document] = []
    try:
        for edit in edits:
            _swap(edit.path, edit.original, edit.content, edit.executable)
            written.append(edit)
    except BaseException:
        for edit in reversed(written):
            with suppress(Conflict, OSError):
                _swap(edit.path, edit.content, edit.original)
        raise


def tidy(paths: Iterable[Path], folders: Iterable[str] = ()) -> None:
    """Remove what a killed run left beside these files, and those folders that are empty."""
    for path in paths:
        with suppress(OSError):
            _temporary(_real(path)).unlink()
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


def _snippet(edit: Document) -> str:
    """The new and changed lines, ready to paste; for an uninstall, those that must go."""
    lines = [line for line in diff(edit, 0)[2:] if not line.startswith("@@")]
    added = [line[1:] for line in lines if line.startswith("+")]
    return "\n".join(added or lines)


def _swap(
    path: Path, expected: bytes | None, content: bytes | None, executable: bool = False
) -> None:
    real = _real(path)
    temporary = _temporary(real)
    try:
        if content is not None:
            real.parent.mkdir(parents=True, exist_ok=True)
            _prepare(temporary, real, content)
            if executable:
                temporary.chmod(temporary.stat().st_mode | stat.S_IXUSR)
        if read(real) != expected:  # as late as can be
            raise Conflict(path)
        if content is None:
            files.remove(str(real))
        else:
            files.replace(temporary, real)
    finally:
        files.remove(str(temporary))
    files.sync_folder(str(real.parent))


def _prepare(temporary: Path, real: Path, content: bytes) -> None:
    files.remove(str(temporary))
    with open(temporary, "xb", opener=files.private_opener) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    with suppress(FileNotFoundError):  # a new config stays owner-only: it may come to hold keys
        old = real.stat()
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(temporary, old.st_uid, old.st_gid)
        temporary.chmod(stat.S_IMODE(old.st_mode))


def _back_up(edit: Document, backups: Path) -> None:
    if edit.original is not None:
        folder = backups / f"{edit.path.name.lstrip('.')}-{ids.slug(str(edit.path))[:8]}"
        name = time.strftime("%Y%m%dT%H%M%S", time.gmtime()) + f"-{time.time_ns() % 10**9:09d}"
        files.write_private(str(folder / name), edit.original)
        for old in files.names_in(str(folder))[:-BACKUPS_KEPT]:
            files.remove(str(folder / old))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _temporary(real: Path) -> Path:
    return real.with_name(f".{real.name}.cavemem-tmp")
