"""Which of the files that a call touched the agent should hear about. As a rule, none."""

from cavemem.store import Store
from cavemem.store.model import ACTIVE_MS, Cleared, Filed, Record, Visit
from cavemem.store.steps import Command, Edit, Read, Step

# Some agents, such as Codex, read files only through the shell.
_FILE_PROGRAMS = frozenset("cat head tail nl sed bat tee > >>".split())


def worth_a_word(
    store: Store, visit: Visit, filed: Filed, draft: Cleared
) -> tuple[list[str], dict[str, list[Record]]]:
    """The files, if a saved note may be about one; and other running sessions' edits, by file."""
    call, settings, since = draft.details.call, store.home.settings, visit.ts - ACTIVE_MS
    if not (call and _may_name_files(call.step)):
        return [], {}
    wants_notes = settings["context.fileNotes"] and not draft.details.agent
    has_notes = (
        wants_notes and call.outcome != "declined" and store.records.has_notes(filed.project)
    )
    has_rivals = settings["context.overlap"] and store.sessions.worked_since(
        filed.project, filed.session, since
    )
    paths = _paths(call.step) if has_notes or has_rivals else []
    is_noted = has_notes and paths and store.records.notes_mentioning(filed.project, paths)
    where = (filed.project, since, visit.place.worktree, visit.session)
    edits = {path: store.neighbours.edits(*where, path) for path in paths if has_rivals}
    return paths if is_noted else [], {path: found for path, found in edits.items() if found}


def _may_name_files(step: Step | None) -> bool:
    if isinstance(step, Command):
        return not _FILE_PROGRAMS.isdisjoint(step.line.split())
    return isinstance(step, Edit | Read)


def _paths(step: Step | None) -> list[str]:
    if not isinstance(step, Command):
        return list(step.files) if isinstance(step, Edit | Read) else []
    from cavemem.base import shell

    parts = shell.parse(step.line, step.folder)
    return list(dict.fromkeys(path for one in parts for path in (*one.read(), *one.written())))
