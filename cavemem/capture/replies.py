"""Deciding what the model is told in reply to an event."""

from cavemem.base.settings import Settings
from cavemem.context import tokens
from cavemem.plugin.events import ContextRules, Event
from cavemem.store import database, injections, projects
from cavemem.store.events import Filed
from cavemem.store.model import Cleared, Visit


class Replier:
    def __init__(
        self, db: database.Database, settings: Settings, visit: Visit, filed: Filed | None
    ) -> None:
        self._db = db
        self._settings = settings
        self._visit = visit
        self._filed = filed  # None while the database is locked: it can still be read

    def context(self, name: str, event: Event, draft: Cleared | None, rules: ContextRules) -> str:
        room = tokens.within_bytes(rules.max_bytes)
        texts = []
        if name in rules.briefing and self._is_owed_briefing(event):
            texts.append(self._briefing(room))
        # A second delivery has no record, and gets no second hint.
        if name in rules.hints and draft and self._filed and self._filed.record:
            room = min(
                room - tokens.estimate("".join(texts)), self._settings["context.recallTokens"]
            )
            texts.append(self._hint(draft, self._filed, room))
        return "\n".join(filter(None, texts))

    def _hint(self, draft: Cleared, filed: Filed, room: int) -> str:
        if draft.kind == "prompt" and self._settings["context.promptRecall"]:
            from cavemem.context import hints, terse

            level = terse.intensity(self._settings)
            kind, found = (
                "recall",
                hints.for_prompt(
                    self._db, draft.text, filed, self._visit.place.worktree, room, level
                ),
            )
        elif "error" in draft.fields and self._settings["context.errorFixes"]:
            from cavemem.context import fixes

            kind, found = "fix", fixes.for_error(self._db, draft.fields["error"], filed, room)
        else:
            return ""
        return self._once(kind, *found) if found.text else ""

    def _is_owed_briefing(self, event: Event) -> bool:
        if not self._settings["context.briefing"] or event.agent:
            return False
        if event.kind in ("start", "compact"):
            return True
        return not (self._filed and injections.was_briefed(self._db, self._filed.session))

    def _briefing(self, room: int) -> str:
        from cavemem.context import briefing, terse  # most hooks need neither

        place = self._visit.place
        project = self._filed.project if self._filed else projects.find(self._db, place) or 0
        reader = briefing.Reader(project, place, self._visit.session, before=self._visit.ts)
        room = min(room, self._settings["context.briefingTokens"])
        found = briefing.build(self._db, reader, room, terse.intensity(self._settings))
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
        except database.LockOrDiskError:
            return text
        finally:
            self._db.execute("PRAGMA synchronous = FULL")
