"""The checks that concern no one IDE."""

import os
from collections.abc import Iterator

from cavemem.base import clock, executables, log
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.doctor import models, privacy, projects, storage, team
from cavemem.install import programs
from cavemem.plugin.ide import Finding

_SEEN = "doctor --fix"  # a log entry from this source marks earlier errors as dealt with
_MANY_ERRORS = 10


def findings(home: Home) -> Iterator[Finding]:
    yield from _settings(home)
    yield from storage.findings(home)
    yield from privacy.findings(home)
    yield from projects.findings(home, locate(os.getcwd()))
    yield _hook_errors(home)
    yield _path()
    yield from models.findings(home)
    yield from team.findings(home)


def repair(home: Home) -> Iterator[str]:
    """Yields what it has done."""
    try:
        yield from storage.repair(home)
    except (CavememError, OSError) as error:
        yield f"Could not repair the store: {error}"
        return
    errors = _recent_errors(home)
    if errors:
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
        f"See {log.path(home)}. Once the cause is fixed, `cavemem doctor --fix` clears this.",
    )


def _path() -> Finding:
    ours, first = programs.find("cavemem"), executables.find("cavemem")
    if first is None:
        return Finding(
            "path", "warn", "cavemem is not on PATH", f"Add {os.path.dirname(ours)} to PATH."
        )
    if not programs.is_same(first, ours):
        remedy = (
            "Remove it (`npm uninstall -g cavemem`, if it is npm's), or put ours first on PATH."
        )
        return Finding("path", "warn", f"{first} shadows {ours} on PATH", remedy)
    return Finding("path", "ok", first)
