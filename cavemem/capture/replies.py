"""Deciding what the model is told in reply to an event."""

import sqlite3

from cavemem.base.settings import Settings
from cavemem.context import tokens
from cavemem.plugin.events import ContextRules, Event
from cavemem.store import database, injections, projects
from cavemem.store.events import Filed
from cavemem.store.model import Visit


class Replier:
    def __init__(
        self, db: database.Database, settings: Settings, visit: Visit, filed: Filed | None
    ) -> None:
        self._db = db
        self._settings = settings
        self._visit = visit
        self._filed = filed  # None while the database is locked: it can still be read

    def context(self, name: str, event: Event, rules: ContextRules) -> str:
        if name in rules.briefing and self._is_owed_briefing(event):
            return self._briefing(tokens.within_bytes(rules.max_bytes))
        return ""

    def _is_owed_briefing(self, event: Event) -> bool:
        if not self._settings["context.briefing"] or event.agent:
            return False
        if event.kind in ("start", "compact"):
            return True
        return not (self._filed and injections.was_briefed(self._db, self._filed.session))

    def _briefing(self, room: int) -> str:
        from cavemem.context import briefing  # most hooks never need it

        place = self._visit.place
        project = self._filed.project if self._filed else projects.find(self._db, place) or 0
        reader = briefing.Reader(project, place, self._visit.session, before=self._visit.ts)
        found = briefing.build(
            self._db, reader, min(room, self._settings["context.briefingTokens"])
        )
        return self._once(injections.BRIEFING, found.text, found.records)

    def _once(self, kind: str, text: str, shown: tuple[int, ...]) -> str:
        if self._filed is None:
            return text
        try:
            self._db.execute("PRAGMA synchronous = NORMAL")  # bookkeeping, not worth a disk flush
            with database.transaction(self._db):
                cost = tokens.estimate(text)
                session, ts = self._filed.session, self._visit.ts
                return (
                    text if injections.claim(self._db, session, ts, kind, text, cost, shown) else ""
                )
        except sqlite3.OperationalError:
            return text
        finally:
            self._db.execute("PRAGMA synchronous = FULL")
