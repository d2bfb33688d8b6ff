"""The checks that concern no one IDE."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from cavemem.base import clock, files, log, worker_lock
from cavemem.base.errors import CavememError
from cavemem.base.home import Home, project_store
from cavemem.base.mounts import network_mount
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.capture import switches
from cavemem.capture.recorder import LOST_SUFFIX
from cavemem.doctor import models, team
from cavemem.doctor.wiring import FIX
from cavemem.install import programs
from cavemem.plugin.ide import Finding
from cavemem.store import database, salvage, spool

_SEEN = "doctor --fix"  # a log entry from this source marks earlier errors as dealt with
_MANY_ERRORS = 10
_LOW_DISK = 1 << 20


def findings(home: Home) -> Iterator[Finding]:
    yield from _settings(home)
    for store in _stores(home):
        yield from _database(store.database)
    yield from _spool(home)
    yield from _lost_events(home)
    yield _hook_errors(home)
    yield _path()
    yield from models.findings(home)
    yield from team.findings(home)


def repair(home: Home) -> Iterator[str]:
    """Yields what it has done."""
    try:
        for store in _stores(home):
            yield from _repair_store(store)
    except (CavememError, sqlite3.Error, OSError) as error:
        yield f"Could not repair the store: {error}"
        return
    if errors := _recent_errors(home):
        log.write(home, "error", _SEEN, "the errors above were seen")
        yield f"Marked {counted(len(errors), 'hook error')} as seen; they stay in {log.path(home)}."
    for path in spool.waiting(home.folder, LOST_SUFFIX):
        files.remove(path)


def _stores(home: Home) -> list[Home]:
    own = home.serving(locate(os.getcwd()))
    return [home] if own is home else [home, own]


def _repair_store(home: Home) -> Iterator[str]:
    if os.path.exists(home.database) and salvage.damage(home.database):
        worker_lock.ask_to_stop(home)
        with files.locked(home.path("repair.lock")):
            aside, saved = salvage.repair(home.database)
        yield f"Rebuilt the store and its index, with {counted(saved, 'record')}."
        yield f"The damaged file is kept as {aside}."
    if waiting := len(spool.waiting(home.spool)):
        with closing(database.connect(home.database)) as db:
            spool.drain(db, home.spool)
        yield f"Stored {counted(waiting, 'event')} from the spool."


def _settings(home: Home) -> Iterator[Finding]:
    settings = home.settings
    edit = f"Edit {settings.path}; `cavemem config show` explains each key."
    if problem := settings.broken or "; ".join(settings.invalid):
        yield Finding("settings", "fail", problem, edit)
    elif settings.unknown:
        yield Finding("settings", "warn", f"unknown keys: {', '.join(settings.unknown)}", edit)
    else:
        yield Finding("settings", "ok", settings.path)
    if switches.disabled_by_environment():
        variable = switches.DISABLE_VARIABLE
        yield Finding(
            "capture", "warn", f"{variable} is set: hooks do nothing", f"Unset {variable}."
        )
    elif not switches.serves(settings, locate(os.getcwd())):
        yield Finding("capture", "warn", "the capture.* settings turn this project off", edit)


def _database(path: str) -> Iterator[Finding]:
    existing = path
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    folder = os.path.dirname(path) if existing == path else existing
    elsewhere = "set CAVEMEM_DB_PATH to a local file and run `cavemem install` again"
    if mount := network_mount(existing):
        yield Finding(
            "database",
            "warn",
            f"{path} is on {mount}, where it is slow and may be locked unsafely",
            f"Better {elsewhere}.",
        )
    if not (os.access(existing, os.W_OK) and os.access(folder, os.W_OK) and os.path.isdir(folder)):
        yield Finding(
            "database",
            "fail",
            f"{existing} cannot be written",
            f"Make it writable, or {elsewhere}.",
        )
    elif (free := shutil.disk_usage(folder).free) < _LOW_DISK:
        yield Finding(
            "disk",
            "fail",
            f"the disk of {folder} is full: {free // 1024:,} kB are free",
            "Free some space.",
        )
    elif existing != path:
        yield Finding("database", "ok", f"{path} will be made by the first event")
    else:
        yield _integrity(path)


def _integrity(path: str) -> Finding:
    try:
        if damage := salvage.damage(path):
            return Finding(
                "database",
                "fail",
                f"{path} is damaged: {damage}",
                f"{FIX} It keeps the damaged file.",
            )
    except (CavememError, sqlite3.Error, OSError) as error:
        return Finding(
            "database",
            "fail",
            f"{path}: {error}",
            "Until that is mended, events wait in the spool.",
        )
    return Finding("database", "ok", f"{path} is sound")


def _lost_events(home: Home) -> Iterator[Finding]:
    if marks := spool.waiting(home.folder, LOST_SUFFIX):
        detail = f"{counted(len(marks), 'event')} or more could not be saved at all, as when the disk is full"
        remedy = (
            "Free some space. `cavemem import --history` can bring them back, "
            "and `cavemem doctor --fix` clears this."
        )
        yield Finding("lost-events", "fail", detail, remedy)


def _spool(home: Home) -> Iterator[Finding]:
    if waiting := len(spool.waiting(home.spool)):
        yield Finding("spool", "warn", f"{counted(waiting, 'event')} waiting in {home.spool}", FIX)
    else:
        yield Finding("spool", "ok", "no event is waiting")
    if damaged := spool.waiting(home.spool, spool.DAMAGED):
        detail = f"{counted(len(damaged), 'file')} in {home.spool} could not be read"
        yield Finding(
            "spool", "warn", detail, f"Look at the *{spool.DAMAGED} files, then delete them."
        )
    own = [home.spool, *(home.using(project_store(root)).spool for root in home.stores())]
    for name in files.names_in(home.path("spool")):
        folder = home.path("spool", name)
        if folder not in own and (others := len(spool.waiting(folder))):
            detail = f"{counted(others, 'event')} waiting for another database, in {folder}"
            yield Finding(
                "spool", "warn", detail, f"To store them here, move them to {home.spool}."
            )


def _recent_errors(home: Home) -> list[dict[str, str]]:
    since = clock.iso(clock.now() - 7 * clock.DAY)
    errors: list[dict[str, str]] = []
    for entry in log.read(home):
        if entry["source"] == _SEEN:
            errors.clear()
        elif (
            entry["level"] == "error" and entry["source"].startswith("hook") and entry["ts"] > since
        ):
            errors.append(entry)
    return errors


def _hook_errors(home: Home) -> Finding:
    if not (errors := _recent_errors(home)):
        return Finding("hook-errors", "ok", "none in the last week")
    last = errors[-1]
    return Finding(
        "hook-errors",
        "fail" if len(errors) >= _MANY_ERRORS else "warn",
        f"{counted(len(errors), 'hook')} failed in the last week. The last, at {last['ts']}: "
        f"{last['source']}: {last['message']}",
        f"See {log.path(home)}. Once the cause is mended, `cavemem doctor --fix` clears this.",
    )


def _path() -> Finding:
    ours, first = programs.find("cavemem"), shutil.which("cavemem")
    if first is None:
        return Finding(
            "path", "warn", "cavemem is not on PATH", f"Add {os.path.dirname(ours)} to PATH."
        )
    if not os.path.samefile(first, ours):
        remedy = (
            "Remove it (`npm uninstall -g cavemem`, if it is npm's), or put ours first on PATH."
        )
        return Finding("path", "warn", f"{first} shadows {ours} on PATH", remedy)
    return Finding("path", "ok", first)
