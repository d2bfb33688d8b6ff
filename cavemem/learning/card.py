"""The project card: how a project is tested, linted and built, and its traps. It needs no model."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cavemem.base import clock
from cavemem.base.errors import StoreError
from cavemem.base.ids import digest
from cavemem.learning import commands, runs, traps
from cavemem.learning.runs import Run
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import CARD, Details, Draft, Record
from cavemem.store.projects import Project
from cavemem.work.checks import essence

_PURPOSES = {
    "test": "To run the tests",
    "lint": "To run the linter, or lint",
    "format": "To format the code",
    "types": "To check the types, or typecheck",
    "build": "To build or compile the project",
}
_PER_PURPOSE = 2
_MAX_TRAPS = 6
_FAILING_SESSIONS = 3
_MISSED_TURNS = (
    4  # a command has been replaced when its turn has come this often, and it was not run
)
_QUICK_UP_TO = 2000  # records; a larger project's card is not worked out again at every turn
_REST_MS = 10 * clock.MINUTE


class Line(NamedTuple):
    subject: str  # what stays the same when its wording changes
    text: str
    brief: str  # for a briefing
    gist: str  # if the repository's own instructions hold this, the line tells nothing new
    sessions: int
    ts: int


def refresh(store: Store, project: int | None = None, eagerly: bool = True) -> None:
    """Bring the cards of projects that have changed up to date."""
    for found in store.projects.every():
        name = f"card of {found.id}"
        records, _, made_at = store.variables[name].partition(" ")
        is_resting = not eagerly and abs(clock.now() - int(made_at or 0)) < _REST_MS
        if project not in (None, found.id) or records == str(found.records):
            continue
        if is_resting and found.records > _QUICK_UP_TO:
            continue
        sessions = runs.by_session(store, found.id)
        lines = [*_commands(sessions), *_traps(sessions)]
        with suppress(StoreError), store.unflushed_transaction():  # a locked store is only read
            now = store.projects.by_id(found.id)
            if now and now.records >= found.records:  # else a command may have been forgotten
                added = _store(store, found, lines)
                store.variables[name] = f"{found.records + added} {clock.now()}"


def drop(store: Store, forgotten: list[Record]) -> None:
    """Inside a transaction: a line may quote a forgotten command, so the card is worked out anew."""
    for project in {record.project for record in forgotten if record.is_command}:
        for line in store.learning.of_kind(CARD, project):
            store.erasure.delete(line)
        store.variables[f"card of {project}"] = ""


def _store(store: Store, project: Project, lines: list[Line]) -> int:
    """Returns by how many records the project has grown."""
    old = {record.event_key: record for record in store.learning.of_kind(CARD, project.id)}
    grown = 0
    for line in lines:
        keys = [digest(CARD, uuid, line.subject) for uuid in (project.uuid, *project.merged)]
        if store.tombstones.has_any(keys):
            continue
        about = {"brief": line.brief, "gist": line.gist}
        details = Details(derived=True, seen=line.sessions, attributes=about)
        draft = clear(Draft(CARD, "tool", line.ts, line.text, details, keys[0]), store.gate)
        known = old.pop(keys[0], None)
        if known is None:
            grown += bool(store.intake.add(project.id, None, draft))
        elif (known.text, known.details) != (draft.text, draft.details):
            store.revisions.rewrite(known, draft._replace(status=known.status), spread=False)
    for record in old.values():
        store.revisions.delete(record)
    return grown - len(old)


def _traps(sessions: list[list[Run]]) -> Iterator[Line]:
    for trap in traps.find(sessions)[:_MAX_TRAPS]:
        text = f'`{trap.fails}` fails with "{trap.error}"; use `{trap.works}`'
        yield Line(f"trap {trap.error}", text, text, trap.error, trap.sessions, trap.ts)


class _Use(NamedTuple):
    what: str
    command: str
    folder: str
    family: tuple[str, ...]  # such as `go test`, whatever its launcher and arguments


def _commands(sessions: list[list[Run]]) -> Iterator[Line]:
    used = [_uses(session) for session in sessions]
    for what, lead in _PURPOSES.items():
        relevant = [one for one in used if any(use.what == what for use in one)]
        passes: dict[_Use, list[int]] = {}
        for number, uses in enumerate(relevant):
            for use in (use for use, passed_at in uses.items() if use.what == what and passed_at):
                passes.setdefault(use, []).append(number)
        best: dict[tuple[str, ...], _Use] = {}
        for use in sorted(passes, key=lambda use: (-len(passes[use]), len(use.command))):
            if _holds(use, passes[use], relevant):
                best.setdefault(use.family, use)
        for use in list(best.values())[:_PER_PURPOSE]:
            said = f"`{use.command}`" + f" in {use.folder}" * bool(use.folder)
            ts, gist = relevant[passes[use][-1]][use], use.command.removesuffix(" FILES")
            yield Line(said, f"{lead}: {said}", f"{what}: {said}", gist, len(passes[use]), ts)


def _uses(session: list[Run]) -> dict[_Use, int]:
    """Each with the time at which it last worked, or 0."""
    found: dict[_Use, int] = {}
    for run in session:
        for part in run.parts:
            what = commands.purpose(part.words) if part.words else ""
            if not what:
                continue
            # A folder outside the checkout is most often the checkout, under another name.
            folder = "" if posixpath.isabs(part.folder) or part.folder == "." else part.folder
            family = (folder, *(one for one in essence(part.words)[:2] if one[:1].isalpha()))
            use = _Use(what, commands.general_form(part, what), folder, family)
            found[use] = found.get(use, 0) if run.failed else run.ts
    return found


def _holds(use: _Use, passes: list[int], relevant: list[dict[_Use, int]]) -> bool:
    """Whether it has worked in several sessions, still works, and has not been replaced."""
    if len(passes) < traps.LEAST_SESSIONS or not commands.is_safe(f"{use.command} {use.folder}"):
        return False
    since = relevant[passes[-1] + 1 :]
    if sum(use in uses for uses in since) >= _FAILING_SESSIONS:
        return False
    without = sum(all(other.family != use.family for other in uses) for uses in since)
    return without < _MISSED_TURNS * (passes[-1] - passes[0]) / (len(passes) - 1)
