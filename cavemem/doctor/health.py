"""The checks that concern no one IDE."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from cavemem.base import clock, files, log
from cavemem.base.errors import CavememError
from cavemem.base.home import Home, project_store
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.capture import switches
from cavemem.doctor import models
from cavemem.doctor.wiring import FIX
from cavemem.install import programs
from cavemem.plugin.ide import Finding
from cavemem.store import database, records, spool

_SEEN = "doctor --fix"  # a log entry from this source marks earlier errors as dealt with
_MANY_ERRORS = 10


def findings(home: Home) -> Iterator[Finding]:
    yield from _settings(home)
    yield _database(home)
    if (own := home.serving(locate(os.getcwd()))) is not home:
        yield _database(own)
    yield from _spool(home)
    yield _hook_errors(home)
    yield _path()
    yield from models.findings(home)


def repair(home: Home) -> Iterator[str]:
    """Yields what it has done."""
    if _database(home).status == "fail":
        return
    if waiting := len(spool.waiting(home.spool)):
        with closing(database.connect(home.database)) as db:
            spool.drain(db, home.spool)
        yield f"Stored {counted(waiting, 'event')} from the spool."
    if errors := _recent_errors(home):
        log.write(home, "error", _SEEN, "the errors above were seen")
        yield f"Marked {counted(len(errors), 'hook error')} as seen; they stay in {log.path(home)}."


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


def _database(home: Home) -> Finding:
    path = existing = home.database
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    if not os.access(existing, os.W_OK) or (existing != path and not os.path.isdir(existing)):
        remedy = "Make it writable, or set CAVEMEM_DB_PATH and install again."
        return Finding("database", "fail", f"{existing} cannot be written", remedy)
    if existing != path:
        return Finding("database", "ok", f"{path} will be made by the first event")
    try:
        with closing(database.connect(path)) as db:
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
            if verdict == "ok":
                return Finding("database", "ok", f"{path}, {counted(records.count(db), 'record')}")
    except CavememError as error:
        return Finding("database", "fail", str(error), "Until then, events wait in the spool.")
    except (sqlite3.Error, OSError) as error:
        verdict = str(error)
    remedy = "Move the file aside; events wait in the spool until a new one can be made."
    return Finding("database", "fail", f"{path}: {verdict}", remedy)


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
