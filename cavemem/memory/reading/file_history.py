"""Which sessions changed a file, and why."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from cavemem.base import clock
from cavemem.base.errors import CavememError, NotFound
from cavemem.base.text import composed, one_line
from cavemem.context import diffs
from cavemem.memory import paging, replies
from cavemem.memory.paging import Listed
from cavemem.memory.reading import retrieval
from cavemem.memory.workspace import Workspace
from cavemem.store import Store
from cavemem.store.model import Record, Session, chronologically
from cavemem.store.paging import Page, Position
from cavemem.store.reports import FileEdit
from cavemem.work import phrases, tasks
from cavemem.work.facts import Work
from cavemem.work.steps import after_step

_COMMANDS = 200
_EVERY = -1
_ASKED_WIDTH = 300


def changes(workspace: Workspace, path: str, page: Page) -> Listed[replies.FileChange]:
    """The requests that led to edits of the file, the latest first.

    For `PATH:LINE`, those come first whose edits wrote the text that is now on that line.
    """
    store = workspace.store
    name = retrieval.name_in_project(workspace, os.path.expanduser(path))
    if name in ("", ".", workspace.place.worktree.replace("\\", "/").strip("/")):
        raise CavememError(
            "Give a file or a folder inside the project. `cavemem sessions` lists all of its work."
        )
    project = workspace.project_id()
    edits = [*store.reports.edits(project, name), *_by_commands(store, project, name)]
    edits = _of_exactly(store, name, edits) or edits
    edits.sort(key=lambda edit: (edit.ts, edit.record), reverse=True)
    requests = cache(partial(_requests, store))
    grouped: dict[tuple[int, int], list[FileEdit]] = {}
    for edit in edits:
        position = bisect_right(requests(edit.session), (edit.ts, edit.record))
        cause = requests(edit.session)[position - 1][1] if position else 0
        grouped.setdefault((edit.session, cause), []).append(edit)
    writers = _writers_of_line(workspace, os.path.expanduser(path), edits)
    causes = {own[0]: cause for (_, cause), own in grouped.items()}

    def place(own: list[FileEdit]) -> Position:
        return own[0].ts + (0 if writers.isdisjoint(own) else clock.LAST), own[0].record

    def describe(own: list[FileEdit]) -> replies.FileChange:
        return _change(store, name, store.records.find(causes[own[0]]), own)

    return paging.cut(page, grouped.values(), place, describe)


def _written(call: Record, session: Session | None) -> list[str]:
    return list(after_step(Work(), call, session.worktree if session else "").changed)


def _of_exactly(store: Store, name: str, edits: list[FileEdit]) -> list[FileEdit]:
    """`README.md` does not mean `docs/README.md` if a file at the root has that name."""
    exact = set()
    for record in store.records.by_ids(edit.record for edit in edits):
        session = store.sessions.by_key(record.session_key)
        written = _written(record, session)
        if any(f"{composed(path)}/".startswith(f"{composed(name)}/") for path in written):
            exact.add(record.id)
    return [edit for edit in edits if edit.record in exact]


def _requests(store: Store, session: int) -> list[tuple[int, int]]:
    """The time and id of each prompt that says what to do, in order."""
    return [
        chronologically(prompt)
        for prompt in store.records.latest(session, "prompt", _EVERY)
        if not (prompt.details.agent or phrases.only_steers(prompt.text))
        if not (phrases.is_reply(prompt.text) and phrases.is_terse(prompt.text))
    ]


def _writers_of_line(workspace: Workspace, place: str, edits: list[FileEdit]) -> set[FileEdit]:
    path, number = retrieval.place_in(workspace, place)
    path = os.path.join(workspace.cwd, path)
    if not (number and os.path.isfile(path)):
        return set()
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        wanted = next(islice(file, number - 1, None), "").strip()
    ids = set()
    for record in workspace.store.records.by_ids(edit.record for edit in edits if wanted):
        lines = diffs.of_edit(record)
        if any(line.kind == "added" and line.text.strip() == wanted for line in lines):
            ids.add(record.id)
    return {edit for edit in edits if edit.record in ids}


def _by_commands(store: Store, project: int, name: str) -> Iterator[FileEdit]:
    """Such as `sed -i` or `cat >`. What a script writes cannot be told from its command line."""
    for record in store.reports.commands_naming(project, name.rpartition("/")[2], _COMMANDS):
        session = store.sessions.by_key(record.session_key)
        if session is None or record.outcome == "declined":
            continue
        written = _written(record, session)
        if any(f"/{name}/" in f"/{path}/" for path in written):
            yield FileEdit(session.key, record.id, record.ts)


def _change(
    store: Store, name: str, request: Record | None, edits: list[FileEdit]
) -> replies.FileChange:
    latest, asked = edits[0], request.text if request else ""
    session = store.sessions.by_key(latest.session)
    if session is None:
        raise NotFound("A session was forgotten meanwhile. Try again.")
    tasks.update(store, [session])
    task = store.tasks.at(session.key, latest.ts)
    records = store.records.by_ids(edit.record for edit in edits)
    written = {path for one in records for path in _written(one, session)}
    return {
        "id": session.id,
        "title": task.title if task else phrases.title(asked),
        "asked": one_line(asked, _ASKED_WIDTH),
        "ide": session.ide,
        "ts": clock.iso(latest.ts),
        "files": sorted(
            path
            for path in written
            if f"/{composed(name)}/".lower() in f"/{composed(path)}/".lower()
        ),
        "records": [edit.record for edit in edits],
    }
