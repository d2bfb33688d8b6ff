"""Finding and reading what is stored."""

from collections.abc import Iterable

from cavemem.base import clock
from cavemem.base.text import well_formed
from cavemem.context import compression, staleness, terse
from cavemem.context.tokens import estimate
from cavemem.memory import embeddings, replies, views
from cavemem.memory.arguments import checked_kind, checked_limit, checked_status
from cavemem.memory.workspace import Workspace
from cavemem.search import ranking
from cavemem.search import recall as strict
from cavemem.search.query import terms
from cavemem.search.snippet import snippet
from cavemem.store import Store
from cavemem.store.model import GLOBAL, Record
from cavemem.store.scope import Scope

_RECALLED = 5
_SCORE_DIGITS = 3


def scope_of(
    workspace: Workspace,
    kind: str | None,
    status: str | None,
    since: str | None,
    before: str | None,
    all_projects: bool,
) -> Scope:
    scope = Scope(workspace.project_or_all(all_projects), status=checked_status(status))
    if kind:
        scope = scope._replace(kinds=(checked_kind(kind),))
    if since:
        scope = scope._replace(since=clock.parse(since))
    if before:
        scope = scope._replace(before=clock.parse(before))
    return scope


def search(
    workspace: Workspace, query: str, scope: Scope, limit: int | None, semantic: bool
) -> list[replies.Hit]:
    store = workspace.store
    limit = checked_limit(limit, workspace.settings["search.defaultLimit"])
    meaning = embeddings.meaning(store, query) if semantic else None
    wanted = terms(query)
    hits = []
    for record, score in ranking.search(store, query, scope, limit, meaning):
        hit: replies.Hit = {
            "id": record.id,
            "kind": record.kind,
            "ts": clock.iso(record.ts),
            "score": round(score, _SCORE_DIGITS),
            "snippet": snippet(record.text, wanted),
            "session_id": record.session,
        }
        views.mark(hit, record)
        if _is_stale(workspace, record):
            hit["stale"] = True
        hits.append(hit)
    return hits


def recall(workspace: Workspace, query: str, limit: int | None) -> replies.Recall:
    store, scope = workspace.store, Scope(workspace.project_id())
    limit = checked_limit(limit, _RECALLED)
    level = terse.intensity(workspace.settings)
    hits = []
    for record, score in strict.recall(
        store, query, scope, limit, embeddings.meaning(store, query)
    ):
        text = compression.record_text(record, level, query)
        hit: replies.Recalled = {
            "id": views.handle(record.id),
            "kind": record.kind,
            "ts": clock.iso(record.ts),
            "text": text,
            "score": round(score, _SCORE_DIGITS),
            "tokens_added": estimate(text),
            "recovery_handle": views.handle(record.id),
        }
        views.mark(hit, record)
        if _is_stale(workspace, record):
            hit["stale"] = True
        hits.append(hit)
    return {"hits": hits, "basis": "inferred"}


def get(store: Store, ids: Iterable[int | str], expand: bool) -> list[replies.Record]:
    found = []
    for reference in ids:
        record = store.records.find(well_formed(str(reference)))
        if record is None:
            continue
        reply = views.whole(record)
        if not expand:
            reply["content"] = compression.record_text(record, terse.intensity(store.home.settings))
        found.append(reply)
    return found


def _is_stale(workspace: Workspace, record: Record) -> bool:
    """Files can be compared only in a checkout of the record's own project."""
    if not record.details.hashes or record.project not in (GLOBAL, workspace.project_id()):
        return False
    return staleness.is_stale(record, workspace.place.worktree)
