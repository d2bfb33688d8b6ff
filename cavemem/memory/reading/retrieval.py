"""Finding and reading what is stored."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from cavemem.base import clock, log
from cavemem.base.text import well_formed
from cavemem.context import staleness
from cavemem.context.tokens import estimate
from cavemem.learning import card
from cavemem.memory import replies, views
from cavemem.memory.arguments import Filter, checked_kind, checked_limit, checked_status
from cavemem.memory.models import embeddings
from cavemem.memory.workspace import Workspace, whole_session_id
from cavemem.plugin.providers import ProviderError
from cavemem.search import compression, finder, terse
from cavemem.search import recall as strict
from cavemem.search.query import terms
from cavemem.search.ranking import Hit
from cavemem.search.snippet import snippet
from cavemem.store import Store
from cavemem.store.model import EVENTS, GLOBAL, Record
from cavemem.store.scope import Scope
from cavemem.work import tasks

if TYPE_CHECKING:
    from cavemem.search.nearest import Query

_RECALLED = 5
_UPDATED = 8  # sessions whose tasks are brought up to date for a search
_SCORE_DIGITS = 3


class Found(NamedTuple):
    hits: list[replies.Hit]
    note: str = ""  # why only keywords were used

    def reply(self) -> dict[str, Any]:
        return self._asdict() if self.note else {"hits": self.hits}


def scope_of(workspace: Workspace, wanted: Filter) -> Scope:
    return Scope(
        workspace.project_or_all(wanted.all_projects),
        kinds=(checked_kind(wanted.kind),) if wanted.kind else (),
        status=checked_status(wanted.status),
        since=clock.parse(wanted.since) if wanted.since else None,
        before=clock.parse(wanted.before) if wanted.before else None,
        file=name_in_project(workspace, wanted.file) if wanted.file else "",
        ide=well_formed(wanted.ide) if wanted.ide else None,
        session=whole_session_id(workspace.store, wanted.session) if wanted.session else None,
    )


def place_in(workspace: Workspace, path: str) -> tuple[str, int]:
    """A path and a line, as editors and error messages write them. The line is 0 if there is none."""
    path = well_formed(path).strip()
    place = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?:?", path)
    if place is None or os.path.exists(os.path.join(workspace.cwd, path)):
        return path, 0
    return place[1], int(place[2])


def name_in_project(workspace: Workspace, path: str) -> str:
    """A name that no file has is matched against the ends of the stored paths."""
    path = place_in(workspace, path)[0]
    if path and (os.path.isabs(path) or os.path.exists(os.path.join(workspace.cwd, path))):
        path = staleness.names([path], workspace.cwd, workspace.place.worktree)[0]
    return path.replace("\\", "/").removeprefix("./").strip("/")


def search(
    workspace: Workspace, query: str, scope: Scope, limit: int | None, semantic: bool
) -> Found:
    store = workspace.store
    limit = checked_limit(limit, workspace.settings["search.defaultLimit"])
    meaning, note = _meaning(workspace, query) if semantic else (None, "")
    wanted = terms(query)
    tasks.update_all(store, scope.project, _UPDATED)
    names = {}
    if scope.project is None:
        names = store.projects.names()
    hits = []
    for record, score in finder.search(store, query, scope, limit, meaning):
        hit: replies.Hit = {
            "id": record.id,
            "kind": record.kind,
            "ts": clock.iso(record.ts),
            "score": round(score, _SCORE_DIGITS),
            "snippet": snippet(record.text, wanted),
            "session_id": record.session,
        }
        views.mark(hit, record)
        if record.ide:
            hit["ide"] = record.ide
        if task := task_of(store, record):
            hit["task"] = task
        if _is_stale(workspace, record):
            hit["stale"] = True
        if record.project in names:
            hit["project"] = names[record.project]
        hits.append(hit)
    return Found(hits, note)


def task_of(store: Store, record: Record) -> replies.NamedTask | None:
    task = store.tasks.at(record.session_key or 0, record.ts) if record.kind in EVENTS else None
    return views.task(task) if task else None


def _meaning(workspace: Workspace, query: str) -> "tuple[Query | None, str]":
    try:
        return embeddings.meaning(workspace.store, query), ""
    except ProviderError as error:
        log.write(workspace.home, "warn", "embedding", str(error))
        return None, f"Only keywords were used. {error}"


def recall(workspace: Workspace, query: str, limit: int | None) -> replies.Recall:
    store, scope = workspace.store, Scope(workspace.project_id())
    limit = checked_limit(limit, _RECALLED)
    card.refresh(store, scope.project, eagerly=False)
    level = terse.intensity(workspace.settings)
    hits = []
    meaning, _ = _meaning(workspace, query)
    for record, score in _with_answers(store, strict.recall(store, query, scope, limit, meaning))[
        :limit
    ]:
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


def _with_answers(store: Store, hits: list[Hit]) -> list[Hit]:
    """An answer may share no word with its question."""
    found: dict[int, Hit] = {}
    for hit in hits:
        found.setdefault(hit.record.id, hit)
        if hit.record.kind == "prompt":
            later = store.records.following(hit.record, "prompt", 1)
            for answer in store.records.following(hit.record, "answer", 1):
                if not answer.details.agent and all(answer.ts <= one.ts for one in later):
                    found.setdefault(answer.id, Hit(answer, hit.score))
    return list(found.values())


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
