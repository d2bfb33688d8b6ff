"""Which sessions changed a file, and why."""

import os
from collections.abc import Iterator

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.text import one_line
from cavemem.memory import replies
from cavemem.memory.arguments import checked_limit
from cavemem.memory.reading import retrieval
from cavemem.memory.workspace import Workspace, record_named
from cavemem.store import Store
from cavemem.store.model import Session
from cavemem.store.reports import FileEdit
from cavemem.work import phrases, tasks
from cavemem.work.facts import Work
from cavemem.work.steps import after_step

_SESSIONS = 20
_COMMANDS = 200
_PROMPTS_SEARCHED = 10
_ASKED_WIDTH = 300


def changes(
    workspace: Workspace, path: str, limit: int | None = None, offset: int = 0
) -> list[replies.FileChange]:
    """The sessions that changed the file, the latest first."""
    store = workspace.store
    name = retrieval.name_in_project(workspace, os.path.expanduser(path))
    if name in ("", ".", workspace.place.worktree.replace("\\", "/").strip("/")):
        raise CavememError(
            "Give a file or a folder inside the project. `cavemem sessions` lists all of its work."
        )
    by_session: dict[int, list[FileEdit]] = {}
    project = workspace.project_id()
    edits = [*store.reports.edits(project, name), *_by_commands(store, project, name)]
    for edit in sorted(edits, key=lambda edit: (edit.ts, edit.record), reverse=True):
        by_session.setdefault(edit.session, []).append(edit)
    listed = []
    for key, edits in list(by_session.items())[offset:][: checked_limit(limit, _SESSIONS)]:
        session = store.sessions.by_key(key)
        if session:
            listed.append(_change(store, session, edits))
    return listed


def _by_commands(store: Store, project: int, name: str) -> Iterator[FileEdit]:
    """Such as `sed -i` or `cat >`. What a script writes cannot be told from its command line."""
    for record in store.reports.commands_naming(project, name.rpartition("/")[2], _COMMANDS):
        session = store.sessions.by_key(record.session_key)
        if session is None or record.outcome == "declined":
            continue
        written = after_step(Work(), record, session.worktree).changed
        if any(f"/{name}/" in f"/{path}/" for path in written):
            yield FileEdit(session.key, record.id, record.ts)


def _change(store: Store, session: Session, edits: list[FileEdit]) -> replies.FileChange:
    latest = record_named(store, edits[0].record)
    tasks.update(store, [session])
    task = store.tasks.at(session.key, latest.ts)
    asked = ""
    for prompt in store.records.preceding(latest, "prompt", _PROMPTS_SEARCHED):
        says_nothing = phrases.only_steers(prompt.text) or (
            phrases.is_reply(prompt.text) and phrases.is_terse(prompt.text)
        )
        if not (says_nothing or prompt.details.agent):
            asked = prompt.text
            break
    return {
        "id": session.id,
        "title": task.title if task else phrases.title(asked),
        "asked": one_line(asked, _ASKED_WIDTH),
        "ide": session.ide,
        "ts": clock.iso(latest.ts),
        "records": [edit.record for edit in reversed(edits)],
    }
