"""Listing sessions for a person or an export. No hook needs this."""

from typing import NamedTuple

from cavemem.store.model import Session
from cavemem.store.paging import Page
from cavemem.store.sessions import SHOWN, Sessions


class SessionFilter(NamedTuple):
    ide: str = ""
    branch: str = ""
    only_with_work: bool = False


ANY_SESSION = SessionFilter()


class Listings(Sessions):
    def sessions(
        self,
        project: int | None,
        page: Page,
        since: int | None = None,
        before: int | None = None,
        wanted: SessionFilter = ANY_SESSION,
    ) -> list[Session]:
        clause = f"""WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR seen_at >= ?2)
                    AND (?3 IS NULL OR started_at < ?3) AND ?4 IN ('', ide) AND ?5 IN ('', branch)
                    AND (worked_at IS NOT NULL OR NOT ?6) AND {SHOWN}
                    AND (seen_at, key) < (?, ?) ORDER BY seen_at DESC, key DESC LIMIT ? OFFSET ?"""
        return self._select(clause, project, since, before, *wanted, *page.values)
