"""Merging rows into the stores: those of our own export, and of the npm package's."""

from collections.abc import Mapping
from typing import Any

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.memory import erasure
from cavemem.store import Store, fields, format1
from cavemem.store.model import ORIGINS, STATUSES, Draft, Visit, kind_named
from cavemem.transfer.export import FORMAT
from cavemem.transfer.sink import NOWHERE, Owner, Sink
from cavemem.transfer.values import map_in, text_in, texts_in, time_in

Row = Mapping[str, Any]

_FIELD_TYPES = {"files": list, "open": list, "command": str, "output_at": int, "hashes": list}
_KEY_RANGE = 2**63
_MAX_KEPT_ID = 2**32


class Merger:
    """Takes rows one by one, and raises ValueError for one that cannot be read."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._format = 1  # the npm package's export has no header
        self._tombstones: set[int] = set()
        self._projects: dict[str, Owner] = {}  # by the UUID in the file
        self._sessions: dict[tuple[str, str], Owner] = {}  # by id and project
        self._was_empty: dict[Store, bool] = {}
        self._successors: list[
            tuple[Store, str, str]
        ] = []  # UUIDs: the old record's, the new one's
        self._with_topic: list[tuple[Store, int]] = []

    def take(self, row: Row, adopt: bool = True) -> bool:
        """Return False for a record whose session is unknown, unless `adopt` says to create it."""
        if row.get("type") == "forgotten":
            self._tombstones.update(_key(key) for key in texts_in(row, "keys"))
            return True
        self._apply_tombstones()
        match row.get("type"):
            case "cavemem":
                if row.get("format") not in range(1, FORMAT + 1):
                    raise CavememError("That export is from a newer cavemem. Upgrade cavemem.")
                self._format = row["format"]
            case "project":
                self._project(row)
            case "session":
                self._session(row)
            case "observation":
                return self._observation(row, adopt)
            case _:
                raise ValueError('its "type" is not session or observation')
        return True

    def finish(self) -> None:
        self._apply_tombstones()
        for store, old_uuid, new_uuid in self._successors:
            records = self._sink.use(store).records
            old, new = records.by_uuid(old_uuid), records.by_uuid(new_uuid)
            if (
                old
                and new
                and not old.superseded_by
                and store.knowledge.successor(new).id != old.id
            ):
                records.supersede(old.id, new.id)
        for store, id_ in self._with_topic:  # each side may have its own record on a topic
            self._sink.use(store).knowledge.settle(id_)

    def _apply_tombstones(self) -> None:
        """Forget here what was forgotten there."""
        keys, self._tombstones = self._tombstones, set()
        if not keys:
            return
        self._sink.commit()
        for store in self._sink.every_store():
            doomed = [id_ for id_, own in store.erasure.identities() if not keys.isdisjoint(own)]
            if doomed:
                erasure.forget(store, doomed)
                self._sink.report.forgotten += len(doomed)
                self._sessions.clear()  # some may have gone with their records
            with store.transaction():
                store.erasure.add_tombstones(keys)

    def _project(self, row: Row) -> None:
        uuid = well_formed(text_in(row, "uuid", required=True))
        paths = [well_formed(path) for path in texts_in(row, "paths")]
        remotes = [well_formed(remote) for remote in texts_in(row, "remotes")]
        # A path at which another repository is now checked out says nothing about this project.
        places = [locate(path)._replace(root=path) for path in paths]
        places = [place for place in places if _may_be_same(remotes, [place.remote])]
        store = self._sink.use(self._store_for(places))
        project = _known_project(store, uuid, places, remotes)
        if project is None:
            project = store.projects.create(well_formed(text_in(row, "name")) or uuid, uuid)
        for place in places:
            store.projects.add_alias(project, "path", place.root)
        for remote in remotes:
            store.projects.add_alias(project, "remote", remote)
        self._projects[uuid] = Owner(store, project)

    def _store_for(self, places: list[Place]) -> Store:
        main = self._sink.main_store()
        for store in map(self._sink.store_of, places):
            if store is not main:
                return store
        return main

    def _session(self, row: Row) -> None:
        name = text_in(row, "id", required=True)
        cwd, project = text_in(row, "cwd"), text_in(row, "project")
        started, seen, ended = (time_in(row, key) for key in ("started_at", "seen_at", "ended_at"))
        if project in self._projects:
            worktree, branch = (well_formed(text_in(row, key)) for key in ("worktree", "branch"))
            owner = self._projects[project]._replace(place=Place(worktree, worktree, branch))
        else:
            owner = self._sink.project_at(cwd)
        if started is None:
            started = ended or clock.now()
        visit = Visit(name, text_in(row, "ide") or "unknown", cwd, owner.place, started)
        self._sessions[name, project] = self._sink.session(owner, visit, seen, ended)

    def _observation(self, row: Row, adopt: bool) -> bool:
        draft = self._draft(row)
        name, project = text_in(row, "session_id"), text_in(row, "project")
        session_project = text_in(row, "session_project") or project
        session = None
        if name:
            session = self._known_session(name, session_project)
        if name and session is None:
            if not adopt:
                return False
            self._session({"id": name, "started_at": draft.ts, "project": session_project})
            session = self._sessions[name, session_project]
        if row.get("global"):
            owner = self._sink.everywhere()
        else:
            owner = self._projects.get(project) or session or self._sink.project_of(NOWHERE)
        if session and session.store is owner.store:
            owner = owner._replace(session=session.session)
        self._store(row, owner, draft)
        return True

    def _known_session(self, name: str, project: str) -> Owner | None:
        if (name, project) not in self._sessions:
            for store in self._sink.every_store():
                for found in store.sessions.named(well_formed(name))[:1]:
                    self._sessions[name, project] = Owner(store, found.project, session=found.key)
        return self._sessions.get((name, project))

    def _store(self, row: Row, owner: Owner, draft: Draft) -> None:
        store = owner.store
        if store not in self._was_empty:
            self._was_empty[store] = store.records.last_id() == 0
        stored = self._sink.record(owner, draft, self._kept_id(store, row))
        if draft.uuid and row.get("superseded_by"):
            self._successors.append((store, draft.uuid, well_formed(text_in(row, "superseded_by"))))
        elif stored and draft.topic and not self._was_empty[store]:
            self._with_topic.append((store, stored))

    def _kept_id(self, store: Store, row: Row) -> int | None:
        """In a store that was empty, our own export's records keep their ids."""
        wanted = row.get("id")
        if not self._was_empty[store] or "uuid" not in row or type(wanted) is not int:
            return None
        if store.records.last_id() < wanted < _MAX_KEPT_ID:
            return wanted
        return None

    def _draft(self, row: Row) -> Draft:
        text, given_kind = text_in(row, "content", required=True), text_in(row, "kind")
        ts = time_in(row, "ts")
        if ts is None:
            raise ValueError("ts is missing")
        origin, status = row.get("origin", "import"), row.get("status", "confirmed")
        if origin not in ORIGINS or status not in STATUSES:
            raise ValueError("its origin or status is unknown")
        given = _fields(row)
        kind = kind_named(given_kind)
        if kind is None:
            kind, given["imported_kind"] = "note", given_kind
        if self._format == 1:
            given = format1.converted(kind, text, given)
        uuid = well_formed(text_in(row, "uuid")).lower()
        key = None
        if not uuid:
            key = ids.digest(
                "import", text_in(row, "session_id"), text_in(row, "id"), str(ts), text
            )
        elif text_in(row, "event_key"):
            key = _key(text_in(row, "event_key"))
        topic = text_in(row, "topic") or None
        revised_at = time_in(row, "revised_at") or 0
        return Draft(
            kind, origin, ts, text, fields.decode(given), key, uuid, status, topic, revised_at
        )


def _fields(row: Row) -> fields.Fields:
    given = map_in(row, "fields") | map_in(row, "structure")
    for name, expected in _FIELD_TYPES.items():
        if name in given and not isinstance(given[name], expected):
            raise ValueError(f"fields.{name} is not of type {expected.__name__}")
    metadata = map_in(row, "metadata")
    if metadata:
        given["metadata"] = metadata
    return given


def _key(text: str) -> int:
    return int(text, 16) % _KEY_RANGE


def _may_be_same(remotes: list[str], others: list[str]) -> bool:
    """Two repositories differ for certain only if both have remotes, and they share none."""
    if not any(remotes) or not any(others):
        return True
    return not set(remotes).isdisjoint(others)


def _known_project(store: Store, uuid: str, places: list[Place], remotes: list[str]) -> int | None:
    for same in store.projects.named(uuid):
        return same.id
    candidates = [Place(place.root, place.root) for place in places]
    candidates += [Place("", "", remote=remote) for remote in remotes]
    for project in map(store.projects.find, candidates):
        if project and _may_be_same(remotes, store.projects.remotes(project)):
            return project
    return None
