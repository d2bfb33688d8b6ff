"""Reviewing records."""

from cavemem.base.errors import CavememError
from cavemem.memory import erasure, replies, views
from cavemem.memory.arguments import FieldChecker
from cavemem.memory.workspace import Workspace, record_named
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.knowledge import with_resolution

# Each action, and the status that it gives.
ACTIONS = {
    "confirm": "confirmed",
    "reject": "rejected",
    "deprecate": "deprecated",
    "resolve": "resolved",
}


def pending(workspace: Workspace, all_projects: bool) -> list[replies.Record]:
    found = workspace.store.knowledge.pending(workspace.project_or_all(all_projects))
    return [views.whole(record) for record in found]


def review(
    store: Store, reference: int | str, action: str, resolution: str | None
) -> replies.Reviewed:
    if action not in ACTIONS:
        raise CavememError(f"There is no action {action[:40]!r}. Choose: {', '.join(ACTIONS)}.")
    id_ = record_named(store, reference).id
    if action == "reject":
        return {"id": views.handle(id_), "status": ACTIONS[action], **erasure.forget(store, [id_])}
    checker = FieldChecker(store.home.settings)
    resolution = checker.text("resolution", resolution)
    with store.transaction():
        record = record_named(store, id_)
        draft = record.revision()._replace(status=ACTIONS[action])
        if resolution:
            draft = with_resolution(draft, resolution)
        store.records.rewrite(record, clear(draft, store.gate))
        store.knowledge.settle(id_)
    store.request_sync()
    reply: replies.Reviewed = {"id": views.handle(id_), "status": ACTIONS[action]}
    if checker.warnings:
        reply["warnings"] = checker.warnings
    return reply
