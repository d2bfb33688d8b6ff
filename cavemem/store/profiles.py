"""Each session's profile: the words of what was asked, said and changed in it, and its tasks.

Profiles are derived from the records, and are dropped when their session is worked out anew.
"""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cavemem.store.database import Queries
from cavemem.store.fields import pack

TERM_BITS = 23  # a term is a digest of a word, which SQLite then stores in three bytes
MAX_WEIGHT = 127  # one byte
_TERM_BYTES = 3
_POSTINGS = """
SELECT value, (SELECT json_group_array(session * ?4 + weight) FROM (
    SELECT session, weight FROM profile_terms WHERE project = ?1 AND term = value
    ORDER BY session DESC LIMIT ?3))
FROM json_each(?2)
"""


class PastTask(NamedTuple):
    id: int
    has_edits: bool
    terms: list[int]  # empty if the session has no other task


class Profile(NamedTuple):
    session: int
    size: float  # the sum of the squares of its terms' weights, before they were scaled
    has_edits: bool


class Totals(NamedTuple):
    profiles: int
    mean_size: float
    last_session: int


class Profiles(Queries):
    def put(
        self, project: int, profile: Profile, weights: Mapping[int, int], tasks: list[PastTask]
    ) -> None:
        self.drop(profile.session)
        terms = sorted(weights)
        listed = b"".join(term.to_bytes(_TERM_BYTES) for term in terms)
        insert = "INSERT INTO profiles VALUES (?, ?, ?, ?, ?, ?)"
        self._db.run(insert, (*profile, project, listed, pack(tasks)))
        rows = [(project, term, profile.session, weights[term]) for term in terms]
        self._db.run_many("REPLACE INTO profile_terms VALUES (?, ?, ?, ?)", rows)

    def drop(self, session: int) -> None:
        delete = "DELETE FROM profiles WHERE session = ? RETURNING project, terms"
        for project, listed in self._db.rows(delete, (session,)):
            starts = range(0, len(listed), _TERM_BYTES)
            terms = (int.from_bytes(listed[at : at + _TERM_BYTES]) for at in starts)
            self._db.run_many(
                "DELETE FROM profile_terms WHERE project = ? AND term = ? AND session = ?",
                [(project, term, session) for term in terms],
            )

    def totals(self, project: int) -> Totals:
        query = """SELECT count(*), ifnull(avg(size), 0), ifnull(max(session), 0)
                   FROM profiles WHERE project = ?"""
        return Totals(*self._db.rows(query, (project,))[0])

    def postings(
        self, project: int, terms: Iterable[int], limit: int
    ) -> dict[int, list[tuple[int, int]]]:
        """For each term, the latest sessions that have it, each with the term's weight there."""
        base = MAX_WEIGHT + 1
        rows = self._db.rows(_POSTINGS, (project, pack(list(terms)), limit, base))
        return {term: [divmod(pair, base) for pair in json.loads(pairs)] for term, pairs in rows}

    def of_sessions(self, sessions: list[int]) -> list[Profile]:
        query = """SELECT session, size, edited FROM profiles
                   WHERE session IN (SELECT value FROM json_each(?))"""
        return [Profile(*row) for row in self._db.rows(query, (pack(sessions),))]

    def tasks(self, session: int) -> list[PastTask]:
        stored = self._db.value("SELECT tasks FROM profiles WHERE session = ?", (session,))
        return [PastTask(*task) for task in json.loads(stored or "[]")]
