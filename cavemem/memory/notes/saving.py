"""Saving records explicitly: notes, typed knowledge and observations."""

from collections.abc import Iterable, Mapping

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.text import head_and_tail
from cavemem.context import staleness
from cavemem.learning import lessons
from cavemem.memory import note_shapes, replies, views
from cavemem.memory.arguments import FieldChecker, checked_status, written_kind
from cavemem.memory.models import extraction, model_tasks
from cavemem.memory.workspace import Workspace, record_named
from cavemem.rules.saving import settle_rule
from cavemem.store.fields import clear, decode
from cavemem.store.model import GLOBAL, Cleared, Details, Draft, Record

MAX_TEXT = 1_000_000  # characters


def remember(
    workspace: Workspace,
    text: str,
    kind: str,
    topic: str | None,
    files: Iterable[str],
    everywhere: bool,
) -> replies.Saved:
    refuse_too_long(text)
    checker = FieldChecker(workspace.gate)
    topic = checker.text("topic", topic) or None
    paths = checker.texts("files", files)
    checker.refuse_secrets("text", text)
    draft = Draft(written_kind(kind), workspace.author, clock.now(), text, topic=topic)
    return _save(workspace, draft, paths, checker.warnings, everywhere)


def propose_lesson(workspace: Workspace, text: str, quote: str) -> replies.Saved:
    store, project = workspace.store, workspace.project_id()
    refuse_too_long(text)
    FieldChecker(workspace.gate).refuse_secrets("text", text)
    try:
        with store.transaction():
            ground = lessons.ground_lately(store, project, quote)
            record, _ = lessons.propose(store, project, text, [ground])
    except lessons.Refused as refusal:
        raise CavememError(f"The lesson was not saved: {refusal}.") from None
    store.request_sync()
    saved: replies.Saved = {"id": views.handle(record.id)}
    views.mark(saved, record)
    return saved


def refuse_too_long(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise CavememError(f"The text is over {MAX_TEXT:,} characters. Split it, or shorten it.")


def remember_typed(
    workspace: Workspace, kind: str, fields: Mapping[str, str | None], everywhere: bool
) -> replies.Saved:
    checker = FieldChecker(workspace.gate)
    given = checker.fields(fields)
    kind = written_kind(kind)
    text, topic = note_shapes.typed_text(kind, given)
    own = {name: given[name] for name in note_shapes.fields_of(kind) if name in given}
    draft = Draft(kind, workspace.author, clock.now(), text, Details(attributes=own), topic=topic)
    return _save(workspace, draft, (), checker.warnings, everywhere)


def observe(
    workspace: Workspace,
    kind: str,
    fields: Mapping[str, str | list[str] | None],
    status: str | None,
) -> replies.Saved:
    checker = FieldChecker(workspace.gate)
    given = checker.fields(fields)
    text = note_shapes.observation_text(given)
    draft = Draft(written_kind(kind), workspace.author, clock.now(), text, decode(given))
    draft = draft._replace(status=checked_status(status) or "confirmed")
    paths = [*given.get("files_modified", ()), *given.get("files_read", ())]
    return _save(workspace, draft, paths, checker.warnings)


def observe_raw(workspace: Workspace, raw_context: str, status: str | None) -> replies.Saved:
    store = workspace.store
    text = head_and_tail(workspace.gate.text(raw_context), MAX_TEXT)
    kind, found = extraction.by_rules(text)
    draft = Draft(kind, workspace.author, clock.now(), text, Details(raw=True, attributes=found))
    draft = draft._replace(status=checked_status(status) or "confirmed")
    saved = _save(workspace, draft, found.get("files_modified") or found.get("files_read", ()), [])
    warnings = model_tasks.try_now(store, "extract", record_named(store, saved["id"]).id)
    if warnings:
        saved["warnings"] = warnings
    return saved


def _save(
    workspace: Workspace,
    draft: Draft,
    paths: Iterable[str],
    warnings: list[str],
    everywhere: bool = False,
) -> replies.Saved:
    if everywhere and workspace.home is not workspace.main_home:
        raise CavememError(
            "This project has a store of its own. Remember global things from outside it."
        )
    store = workspace.store
    cleared = clear(with_files(workspace, draft, paths), store.gate)
    if not cleared.text.strip():
        raise CavememError(
            "There is nothing to remember: the text is empty, or all private. Give a text to keep."
        )
    with store.transaction():
        project = GLOBAL if everywhere else workspace.ensure_project()
        record = _add(workspace, project, cleared)
        superseded = store.knowledge.settle(record.id)
        settle_rule(store, record.id)
    store.request_sync()
    saved: replies.Saved = {"id": views.handle(record.id)}
    views.mark(saved, record)
    if superseded:
        saved["supersedes"] = [views.handle(id_) for id_ in superseded]
    if warnings:
        saved["warnings"] = warnings
    return saved


def time_after(versions: list[Record]) -> int:
    """Now, or later if a clock was wrong: a new version must outrank those that it has seen."""
    return clock.clamp(max([clock.now(), *(version.ts + 1 for version in versions)]))


def with_files(workspace: Workspace, draft: Draft, paths: Iterable[str]) -> Draft:
    worktree = workspace.place.worktree
    names = staleness.names(paths, workspace.cwd, worktree)
    if not names:
        return draft
    hashes = staleness.hashes(names, worktree, workspace.store.gate.exclusions)
    return draft._replace(details=draft.details._replace(files=names, hashes=hashes))


def _add(workspace: Workspace, project: int, draft: Cleared) -> Record:
    """Return the new record, or an earlier one that says the same."""
    store = workspace.store
    session = None
    if workspace.author == "agent":
        session = workspace.calling_session(project or workspace.project_id())
        rivals = store.knowledge.rivals(project, draft)
        is_against_a_person = any(rival.origin in ("user", "team") for rival in rivals)
        if project == GLOBAL or draft.kind == "rule" or is_against_a_person:
            draft = draft._replace(status="pending")
    duplicate = store.knowledge.duplicate_of(project, draft)
    if duplicate:
        return duplicate
    draft = draft._replace(ts=time_after(store.knowledge.versions(project, draft)))
    added = store.intake.add(project, session.key if session else None, draft)
    here = store.projects.unchanged(workspace.place)
    if added and here:  # so that it goes along if its checkout leaves the project
        store.records.name_checkout(added, here[1])
    return record_named(store, draft.uuid)
