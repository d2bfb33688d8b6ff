"""Deciding what the model is told in reply to an event."""

from cavemem.base.errors import StoreError
from cavemem.context import terse, tokens
from cavemem.context.budget import Context
from cavemem.plugin.events import ContextRules, Event
from cavemem.store import Store
from cavemem.store.injections import BRIEFING
from cavemem.store.model import GLOBAL, Cleared, Filed, Visit


class Replier:
    def __init__(self, store: Store, visit: Visit, filed: Filed | None) -> None:
        self._store = store
        self._settings = store.home.settings
        self._visit = visit
        self._filed = filed  # None while the database is locked; it can still be read

    def context(self, name: str, event: Event, draft: Cleared | None, rules: ContextRules) -> str:
        room = tokens.within_bytes(rules.max_bytes)
        briefing = hint = ""
        if self._is_owed_briefing(name, event, rules):
            briefing = self._briefing(room)
        # A second delivery has no record, and gets no second hint.
        if name in rules.hints and draft and self._filed and self._filed.record:
            room = min(room - tokens.estimate(briefing), self._settings["context.recallTokens"])
            hint = self._hint(draft, self._filed, room)
        return "\n".join(filter(None, [briefing, hint]))

    def _is_owed_briefing(self, name: str, event: Event, rules: ContextRules) -> bool:
        if not self._settings["context.briefing"] or event.agent:
            return False
        injections = self._store.injections
        if name in rules.briefing:
            if event.kind in ("start", "compact") or self._filed is None:
                return True
            return not injections.was_briefed(self._filed.session)
        if name in rules.hints and self._filed:
            return injections.missed_briefing(self._filed.session)
        return False

    def _briefing(self, room: int) -> str:
        from cavemem.context import briefing

        place = self._visit.place
        project = self._store.projects.find(place) or GLOBAL
        reader = briefing.Reader(project, place, self._visit.session, before=self._visit.ts)
        room = min(room, self._settings["context.briefingTokens"])
        found = briefing.build(self._store, reader, room, terse.intensity(self._settings))
        return self._once(BRIEFING, found)

    def _hint(self, draft: Cleared, filed: Filed, room: int) -> str:
        if draft.kind == "prompt" and self._settings["context.promptRecall"]:
            from cavemem.context import hints

            kind = "recall"
            worktree = self._visit.place.worktree
            found = hints.for_prompt(self._store, draft.text, filed, worktree, room)
        elif draft.details.error and self._settings["context.errorFixes"]:
            from cavemem.context import fixes

            kind = "fix"
            found = fixes.for_error(self._store, draft.details.error, filed, room)
        else:
            return ""
        if not found.text:
            return ""
        return self._once(kind, found)

    def _once(self, kind: str, found: Context) -> str:
        """Note the injection. Return its text, unless the hook of another scope has just given it."""
        if self._filed is None:
            return found.text
        cost = tokens.estimate(found.text)
        try:
            with self._store.unflushed_transaction():
                is_first = self._store.injections.claim(
                    self._filed.session, self._visit.ts, kind, found.text, cost, found.records
                )
        except StoreError:
            return found.text
        if not is_first:
            return ""
        return found.text
