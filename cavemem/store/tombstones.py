"""What has been forgotten, as digests that hold no text.

A record's tombstone is one number. That of a session or a project also has a time, and covers all
that happened there up to then, whether or not it had been stored.
"""

import json
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cavemem.base import clock
from cavemem.base.ids import digest, slug
from cavemem.base.project import Place
from cavemem.store.database import Queries
from cavemem.store.model import CAPTURED, Draft, Record
from cavemem.store.projects import Project


class Dated(NamedTuple):
    key: int
    ts: int


def content_key(scope: str | None, content: Draft | Record) -> int:
    """Recognise an event that arrives by another way, such as a transcript.

    A tool call counts by its input, since the two ways may word its outcome differently.
    """
    text = content.text
    call = content.details.call
    if call:
        text = text[: call.output_at].rstrip("\n")
        if call.outcome == "failed":
            text = text.removesuffix(call.outcome_line())
    return digest("content", scope or "", content.kind, " ".join(text.split()))


def identity_keys(uuid: str, event_key: int | None) -> list[int]:
    """The tombstones that name exactly one record."""
    if event_key is None:
        return [digest(uuid)]
    return [digest(uuid), event_key]


def record_keys(record: Record) -> list[int]:
    keys = identity_keys(record.uuid, record.event_key)
    if record.kind in CAPTURED:  # a fork's transcript repeats it at its time, in another session
        keys += [content_key(record.session, record), content_key(str(record.ts), record)]
    return keys


def session_key(session: str, where: str = "") -> int:
    """With a project's UUID or a folder, it covers only the session's work there."""
    return digest("forgotten session", session, where)


def summaries_key(session: str) -> int:
    """Something of this session was forgotten, and any summary of it may retell that."""
    return digest("summaries", slug(session))


def later_summaries_key(session: str) -> int:
    """The session was told something that was then forgotten, and a later summary may retell that."""
    return digest("later summaries", slug(session))


def keys_left_by(project: Project) -> list[int]:
    """The tombstones of a forgotten project. `keys_naming` and `keys_at` find them again."""
    keys = [digest("project", uuid) for uuid in (project.uuid, *project.merged) if uuid]
    keys += [digest("remote", remote) for remote in project.remotes]
    keys.append(digest("name", project.name))
    for path in (*project.paths, *project.former_paths):
        keys.append(digest("path", path))
        if not project.remotes:
            keys.append(digest("path without remote", path))
        if os.path.exists(os.path.join(path, ".git")):
            keys.append(digest("checkout", path))
    return keys


def keys_naming(project: Project) -> list[int]:
    """A path does not count between two repositories that both have remotes."""
    keys = [digest("project", uuid) for uuid in (project.uuid, *project.merged)]
    keys += [digest("remote", remote) for remote in project.remotes]
    kind = "path without remote" if project.remotes else "path"
    keys += [digest(kind, path) for path in project.paths]
    if not (project.paths or project.remotes):  # another tool's database knew only its name
        keys.append(digest("name", project.name))
    return keys


def keys_at(place: Place) -> list[int]:
    if place.remote:
        return [digest("remote", place.remote), digest("path without remote", place.root)]
    keys = [digest("path", place.root)]
    folder = place.root
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)  # a folder that is gone no longer shows its checkout
        keys.append(digest("checkout", folder))
    return keys


class Tombstones(Queries):
    def exist(self) -> bool:
        """Usually not, and then nothing need be hashed."""
        return self._db.exists("SELECT 1 FROM forgotten UNION ALL SELECT 1 FROM dated_tombstones")

    def of_records(self) -> Iterator[int]:
        for (key,) in self._db.stream("SELECT key FROM forgotten ORDER BY key"):
            yield key

    def add(self, keys: Iterable[int]) -> None:
        self._db.run_many("INSERT OR IGNORE INTO forgotten VALUES (?)", ((key,) for key in keys))

    def remove(self, keys: Iterable[int]) -> None:
        self._db.run_many("DELETE FROM forgotten WHERE key = ?", ((key,) for key in keys))

    def has_any(self, keys: list[int]) -> bool:
        query = "SELECT 1 FROM forgotten WHERE key IN (SELECT value FROM json_each(?))"
        return self._db.exists(query, (json.dumps(keys),))

    def has_uuid(self, uuid: str) -> bool:
        return self.has_any([digest(uuid)])

    def unknown_among(self, keys: Iterable[int]) -> set[int]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM forgotten)"
        return set(self._db.column(query, (json.dumps(list(keys)),)))

    def identities(self) -> Iterator[tuple[int, list[int]]]:
        """Each record's id, with the tombstones that would name it."""
        for id_, uuid, event_key in self._db.stream("SELECT id, uuid, event_key FROM records"):
            yield id_, identity_keys(uuid, event_key)

    def dated(self) -> list[Dated]:
        return [Dated(*row) for row in self._db.rows("SELECT key, ts FROM dated_tombstones")]

    def dated_with_id(self, id_: int) -> Dated:
        return Dated(*self._db.rows("SELECT key, ts FROM dated_tombstones WHERE id = ?", (id_,))[0])

    def add_dated(self, tombstones: Iterable[Dated]) -> None:
        """One from a machine whose clock is ahead must not cover what has yet to happen here."""
        insert = "INSERT OR IGNORE INTO dated_tombstones VALUES (NULL, ?1, ?2, min(?2, ?3))"
        self._db.run_many(insert, ((*tombstone, clock.now()) for tombstone in tombstones))

    def times(self, keys: list[int]) -> list[int]:
        """The times of the dated tombstones with these keys, the earliest first."""
        query = """SELECT local_ts FROM dated_tombstones
                   WHERE key IN (SELECT value FROM json_each(?)) ORDER BY local_ts"""
        return self._db.column(query, (json.dumps(keys),))

    def cover(self, keys: list[int], ts: int) -> bool:
        return any(ts <= until for until in self.times(keys))
