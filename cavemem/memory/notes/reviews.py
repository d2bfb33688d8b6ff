"""Reviewing records."""

from cavemem.base.errors import CavememError
from cavemem.memory import forgetting, replies, views
from cavemem.memory.arguments import ACTIONS, FieldChecker
from cavemem.memory.workspace import Workspace, record_named
from cavemem.rules.saving import settle_rule
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.knowledge import with_resolution
from cavemem.store.model import AGENT_NOTE, Record

_PROPOSERS = {"user": "you", "import": "an import"}


def proposals(workspace: Workspace, all_projects: bool) -> list[replies.Proposal]:
    """What awaits review, with all that bears on the verdict."""
    store = workspace.store
    names = store.projects.names()
    listed = []
    for record in store.knowledge.pending(workspace.project_or_all(all_projects)):
        rivals = store.knowledge.rivals(record.project, record)
        newer = [rival for rival in rivals if rival.ts > record.ts]
        proposal: replies.Proposal = {
            "record": views.whole(record),
            "proposer": _proposer(record),
            "replaces": [views.whole(rival) for rival in rivals if not newer],
            "overtaken_by": [views.whole(rival) for rival in newer],
            "quotes": views.quotes(store, record),
        }
        if record.project in names:
            proposal["project"] = names[record.project]
        listed.append(proposal)
    return listed


def _proposer(record: Record) -> str:
    if record.details.derived:
        return "a model"
    if record.details.author or record.ide or record.kind == AGENT_NOTE:
        return record.source
    return _PROPOSERS.get(record.origin, "an agent")


def review(
    store: Store, reference: int | str, action: str, resolution: str | None, reviewer: str
) -> replies.Reviewed:
    if action not in ACTIONS:
        raise CavememError(f"There is no action {action[:40]!r}. Choose: {', '.join(ACTIONS)}.")
    record = record_named(store, reference)
    id_ = record.id
    if reviewer == "agent" and action == "confirm" and record.kind in ("rule", AGENT_NOTE):
        raise CavememError("Only the user can confirm this. Ask them to run `cavemem review`.")
    if action == "reject":
        return {
            "id": views.handle(id_),
            "status": ACTIONS[action],
            **forgetting.forget(store, [id_]),
        }
    checker = FieldChecker(store.gate.at(store.projects.checkout(record.project)))
    resolution = checker.text("resolution", resolution)
    with store.transaction():
        set_status(store, record_named(store, id_), ACTIONS[action], resolution)
        successor = store.knowledge.successor(record_named(store, id_))
    store.request_sync()
    reply: replies.Reviewed = {"id": views.handle(id_), "status": ACTIONS[action]}
    warnings = checker.warnings
    if action == "confirm" and successor.id != id_:
        warnings.append(
            f"#{successor.id} is newer, and replaces it. To use this one, run "
            f"`cavemem edit {id_} --restore`."
        )
    if warnings:
        reply["warnings"] = warnings
    return reply


def set_status(store: Store, record: Record, status: str, resolution: str = "") -> None:
    """Inside a transaction."""
    never_applied = record.status == "pending" or record.details.dismissed
    details = record.details._replace(dismissed=never_applied and status != "confirmed")
    if record.kind == "rule" and record.origin != "user" and status == "confirmed":
        details = details._replace(accepted=True)
    draft = record.revision()._replace(status=status, details=details)
    if resolution:
        draft = with_resolution(draft, resolution)
    store.revisions.rewrite(record, clear(draft, store.gate))
    store.knowledge.settle(record.id)
    settle_rule(store, record.id)
