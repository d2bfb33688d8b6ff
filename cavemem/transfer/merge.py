"""Merging rows into the stores: those of our own export, and of the npm package's."""

from collections.abc import Mapping
from typing import Any

from cavemem.base import clock, ids, machine
from cavemem.base.errors import CavememError
from cavemem.base.project import Place
from cavemem.base.text import well_formed
from cavemem.store import Store, fields, format1
from cavemem.store.index import ID_BITS
from cavemem.store.model import CAPTURED, ORIGINS, STATUSES, Draft, Visit, kind_named
from cavemem.store.tombstones import Dated
from cavemem.store.variables import UNCHECKED
from cavemem.transfer import deletions, projects
from cavemem.transfer.export import FORMAT
from cavemem.transfer.links import Links
from cavemem.transfer.sink import NOWHERE, Owner, Sink
from cavemem.transfer.this_machine import this_machine
from cavemem.transfer.values import map_in, text_in, texts_in, time_in

Row = Mapping[str, Any]

_FIELD_TYPES = {"files": list, "open": list, "command": str, "output_at": int, "hashes": list}
_KEY_RANGE = 2**63
_MAX_KEPT_ID = 1 << ID_BITS - 1  # which leaves the index room for later records


class Merger:
    """Takes rows one by one, and raises ValueError for one that cannot be read."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._here = this_machine(sink.home)
        self._links = Links(sink)
        self._format = 1  # the npm package's export has no header
        self._announced = 0  # records that headers have promised, and that have not come yet
        self._tombstones: set[int] = set()
        self._dated: set[Dated] = set()
        self._projects: dict[str, Owner] = {}  # by the UUID in the file
        self._sessions: dict[tuple[str, str], Owner] = {}  # by id and project
        self._refused: set[Owner] = set()  # sessions that had a record which was not stored
        self._last_ids: dict[Store, int] = {}  # before this merge

    def take(self, row: Row, adopt: bool = True) -> bool:
        """Return False for a record whose session is unknown, unless `adopt` says to create it."""
        if row.get("type") == "forgotten":
            self._note_tombstones(row)
            return True
        self._apply_tombstones()
        match row.get("type"):
            case "cavemem":
                self._header(row)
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
        self._links.apply()
        for store in self._last_ids if self._format < FORMAT else ():
            self._sink.use(store).variables[UNCHECKED] = str(store.records.last_id())
        for (
            store,
            _,
            _,
            session,
            _,
        ) in self._refused:  # a session that was forgotten must not return
            self._sink.use(store).sessions.delete_if_empty(session or 0)
        report = self._sink.report
        report.missing += max(self._announced - report.skipped, 0)

    def _header(self, row: Row) -> None:
        if type(row.get("format")) is not int:
            raise CavememError('The export\'s "format" is not a whole number. Export it again.')
        if row["format"] not in range(1, FORMAT + 1):
            raise CavememError("That export is from a newer cavemem. Upgrade cavemem.")
        self._format = row["format"]
        if type(row.get("records")) is int:
            self._announced += row["records"]

    def _note_tombstones(self, row: Row) -> None:
        keys, ts = [_key(key) for key in texts_in(row, "keys")], time_in(row, "ts")
        if ts is None:
            self._tombstones.update(keys)
        else:
            self._dated.update(Dated(key, ts) for key in keys)

    def _apply_tombstones(self) -> None:
        keys, dated = self._tombstones, self._dated
        if not (keys or dated):
            return
        self._tombstones, self._dated = set(), set()
        self._sink.commit()
        for store in self._sink.every_store():
            self._sink.report.forgotten += deletions.apply(store, keys, dated)
        self._sessions.clear()  # some may have gone with their records

    def _project(self, row: Row) -> None:
        owner = projects.take(self._sink, row)
        self._projects[text_in(row, "uuid")] = owner
        names = owner.store.projects.names()
        for uuid, other in self._projects.items():  # those that have just been joined with it
            if other.store is owner.store and other.project not in names:
                self._projects[uuid] = owner
                self._sessions.clear()

    def _session(self, row: Row) -> None:
        name = text_in(row, "id", required=True)
        cwd, project = text_in(row, "cwd"), text_in(row, "project")
        started, seen, ended = (time_in(row, key) for key in ("started_at", "seen_at", "ended_at"))
        if project in self._projects:
            worktree, branch = (well_formed(text_in(row, key)) for key in ("worktree", "branch"))
            owner = self._projects[project]._replace(place=Place(worktree, worktree, branch))
            self._sink.use(owner.store)
            projects.follow_split(owner, well_formed(name))
        else:
            owner = self._sink.project_at(cwd)
        if started is None:
            started = ended or clock.now()
        visit = Visit(name, text_in(row, "ide") or "unknown", cwd, owner.place, started)
        where = machine.Machine(text_in(row, "machine_id"), text_in(row, "machine"))
        if where.id not in ("", self._here.id):
            visit = visit._replace(machine=well_formed(where.stored()))
        session = self._sessions[name, project] = self._sink.session(owner, visit, seen, ended)
        if row.get("continues"):
            self._links.note_predecessor(session, well_formed(text_in(row, "continues")))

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
        self._announced -= 1
        return True

    def _known_session(self, name: str, project: str) -> Owner | None:
        if (name, project) not in self._sessions:
            for store in self._sink.every_store():
                for found in store.sessions.named(well_formed(name))[:1]:
                    self._sessions[name, project] = Owner(store, found.project, session=found.key)
        return self._sessions.get((name, project))

    def _store(self, row: Row, owner: Owner, draft: Draft) -> None:
        store = owner.store
        if store not in self._last_ids:
            self._last_ids[store] = store.records.last_id()
        stored = None
        if self._is_twin(owner, draft):
            self._sink.report.known += 1
        else:
            stored = self._sink.record(owner, draft, self._kept_id(store, row))
        if not stored and owner.session:
            self._refused.add(owner)
        if draft.uuid and row.get("superseded_by"):
            self._links.note_successor(
                store, draft.uuid, well_formed(text_in(row, "superseded_by"))
            )
        # One export is consistent in itself, but a mirror holds what several machines sent.
        if self._last_ids[store] or self._sink.is_mirror:
            self._links.note_record(owner, draft, stored)

    def _is_twin(self, owner: Owner, draft: Draft) -> bool:
        """Whether it is an event that this store has under another UUID."""
        store, last_id = owner.store, self._last_ids[owner.store]
        if not (last_id and draft.uuid and owner.session and draft.kind in CAPTURED):
            return False
        if (
            draft.event_key is not None
            or draft.details.derived
            or store.records.has_uuid(draft.uuid)
        ):
            return False
        draft = draft._replace(text=well_formed(draft.text))
        return store.records.has_twin(owner.session, draft, last_id)

    def _kept_id(self, store: Store, row: Row) -> int | None:
        """In a store that was empty, our own export's records keep their ids."""
        wanted = row.get("id")
        if self._last_ids[store] or "uuid" not in row or type(wanted) is not int:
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
        if self._format == 1 and topic and status in ("deprecated", "resolved"):
            given["dismissed"] = not self._links.replaces_any(uuid)  # format 1 did not note it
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
