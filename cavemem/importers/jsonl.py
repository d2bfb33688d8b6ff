"""Importing our own export, and the npm package's, of which ours is a superset."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cavemem.base import clock, ids
from cavemem.base.errors import CavememError
from cavemem.base.project import Place
from cavemem.base.text import well_formed
from cavemem.importers.export import FORMAT
from cavemem.importers.sink import Sink
from cavemem.importers.values import map_in, text_in, texts_in, time_in
from cavemem.store import projects, records, sessions
from cavemem.store.model import GLOBAL, ORIGINS, STATUSES, Draft, Visit, kind_named

Row = Mapping[str, Any]
_FIELD_TYPES = {"files": list, "open": list, "command": str, "output_at": int}


def read(path: Path, sink: Sink) -> None:
    reader = Reader(sink)
    orphans = set()  # lines whose session has not been seen yet: they wait for a second pass
    for number, line in _lines(path):
        if not reader.line(number, line, adopt=False):
            orphans.add(number)
    for number, line in _lines(path) if orphans else ():
        if number in orphans:
            reader.line(number, line, adopt=True)
    reader.finish()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        utf16 = file.read(2) in (b"\xff\xfe", b"\xfe\xff")  # as PowerShell's `>` writes
    encoding, errors = ("utf-16", "replace") if utf16 else ("utf-8", "surrogateescape")
    with path.open(encoding=encoding, errors=errors) as text:
        for number, line in enumerate(text, 1):
            if line := line.strip("\ufeff\x1a \t\r\n"):
                yield number, line


class Reader:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._db = sink.db
        self._projects: dict[str, int] = {}  # by the UUID in the file
        self._sessions: dict[tuple[str, str], tuple[int, int]] = {}  # to (project, key)
        self._successors: list[tuple[int, str]] = []
        self._keeps_ids = records.last_id(sink.db) == 0  # into an empty store, ids carry over

    def line(self, number: int, line: str, adopt: bool) -> bool:
        """False if it must wait for its session."""
        try:
            line.encode()
            row = json.loads(line)
            if not isinstance(row, dict):
                raise ValueError("not a JSON object")
            return self.row(row, adopt)
        except UnicodeEncodeError:
            self._sink.report.skip(f"line {number}: not UTF-8; save the file as UTF-8")
        except json.JSONDecodeError as error:
            self._sink.report.skip(f"line {number}: not JSON ({error.msg})")
        except (ValueError, RecursionError) as error:
            self._sink.report.skip(f"line {number}: {error}")
        return True

    def row(self, row: Row, adopt: bool = True) -> bool:
        match row.get("type"):
            case "cavemem":
                if row.get("format") != FORMAT:
                    raise CavememError("That export is from a newer cavemem. Upgrade cavemem.")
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
        for old, uuid in self._successors:
            if new := records.find(self._db, uuid):
                records.supersede(self._db, old, new.id)

    def _project(self, row: Row) -> None:
        uuid = well_formed(text_in(row, "uuid", required=True))
        aliases = [(k, well_formed(v)) for k in ("path", "remote") for v in texts_in(row, f"{k}s")]
        places = [Place(v, v) if kind == "path" else Place("", "", remote=v) for kind, v in aliases]
        known = [project.id for project in projects.named(self._db, uuid)]
        known += filter(None, (projects.find(self._db, place) for place in places))
        name = well_formed(text_in(row, "name")) or uuid
        self._projects[uuid] = known[0] if known else projects.create(self._db, name, uuid)
        for kind, value in aliases:
            projects.add_alias(self._db, self._projects[uuid], kind, value)

    def _session(self, row: Row) -> None:
        name, cwd, owner = (
            text_in(row, "id", required=True),
            text_in(row, "cwd"),
            text_in(row, "project"),
        )
        started, seen, ended = (time_in(row, key) for key in ("started_at", "seen_at", "ended_at"))
        if owner in self._projects:
            worktree, branch = (well_formed(text_in(row, key)) for key in ("worktree", "branch"))
            project, place = self._projects[owner], Place(worktree, worktree, branch)
        else:
            project, place = self._sink.project_at(cwd)
        started = next(ts for ts in (started, ended, clock.now()) if ts is not None)
        visit = Visit(name, text_in(row, "ide") or "unknown", cwd, place, started)
        self._sessions[name, owner] = project, self._sink.session(project, visit, seen, ended)

    def _observation(self, row: Row, adopt: bool) -> bool:
        draft = self._draft(row)
        name, owner = text_in(row, "session_id"), text_in(row, "project")
        session_owner = text_in(row, "session_project") or owner
        if name and (name, session_owner) not in self._sessions:
            if stored := sessions.named(self._db, well_formed(name)):
                self._sessions[name, session_owner] = stored[0].project, stored[0].key
            elif adopt:
                self._session({"id": name, "started_at": draft.ts, "project": session_owner})
            else:
                return False
        project, session = self._sessions.get((name, session_owner), (None, None))
        if row.get("global"):
            project = GLOBAL
        elif owner in self._projects or project is None:
            project = self._projects.get(owner) or self._sink.project_at("")[0]
        stored_id = self._sink.record(project, session, draft, self._own_id(row))
        if stored_id and row.get("superseded_by"):
            self._successors.append((stored_id, well_formed(text_in(row, "superseded_by"))))
        return True

    def _own_id(self, row: Row) -> int | None:
        wanted = row.get("id") if self._keeps_ids and "uuid" in row else None
        return (
            wanted if type(wanted) is int and records.last_id(self._db) < wanted < 2**32 else None
        )

    def _draft(self, row: Row) -> Draft:
        text, given = text_in(row, "content", required=True), text_in(row, "kind")
        if (ts := time_in(row, "ts")) is None:
            raise ValueError("ts is missing")
        fields = map_in(row, "fields")
        for name, shape in _FIELD_TYPES.items():
            if not isinstance(fields.get(name, shape()), shape):
                raise ValueError(f"fields.{name} is not of type {shape.__name__}")
            if shape is list and name in fields:
                fields[name] = texts_in(fields, name)
        hashes = fields.get("hashes", [])
        if not (
            isinstance(hashes, list)
            and all(isinstance(pair, list) and [*map(type, pair)] == [str, str] for pair in hashes)
        ):
            raise ValueError("fields.hashes is not a list of pairs")
        if metadata := map_in(row, "metadata"):
            fields["metadata"] = metadata
        if (kind := kind_named(given)) is None:
            kind, fields["imported_kind"] = "note", given
        origin, status = row.get("origin", "import"), row.get("status", "confirmed")
        if origin not in ORIGINS or status not in STATUSES:
            raise ValueError("its origin or status is unknown")
        uuid = well_formed(text_in(row, "uuid")).lower()
        if uuid:
            key = int(given_key, 16) % 2**63 if (given_key := text_in(row, "event_key")) else None
        else:
            key = ids.digest(
                "import", text_in(row, "session_id"), text_in(row, "id"), str(ts), text
            )
        return Draft(
            kind, origin, ts, text, fields, key, uuid, status, text_in(row, "topic") or None
        )
