"""Deciding what the model is told in reply to an event."""

import os

from cavemem.base import clock
from cavemem.base.errors import StoreError
from cavemem.base.project import relative_name
from cavemem.context import tokens
from cavemem.context.budget import Context
from cavemem.plugin.events import CONTINUE_VARIABLE, ContextRules, Event
from cavemem.store import Store
from cavemem.store.injections import BRIEFING, CATCH_UP, FILE_NOTES, HANDOFF, OVERLAP
from cavemem.store.model import GLOBAL, Cleared, Filed, Record, Visit
from cavemem.store.tasks import Task
from cavemem.work import choosing, phrases
from cavemem.work.choosing import Reader

_RECENT_MS = clock.DAY  # an older task is never handed over unasked


class Replier:
    def __init__(
        self, store: Store, visit: Visit, filed: Filed | None, rules: ContextRules
    ) -> None:
        self._store = store
        self._settings = store.home.settings
        self._visit = visit
        self._filed = filed  # None while the database is locked; it can still be read
        self._rules = rules
        self._room = tokens.within_bytes(rules.max_bytes)

    def context(
        self,
        name: str,
        event: Event,
        draft: Cleared | None,
        files: list[str],
        rivals: dict[str, list[Record]],
    ) -> str:
        """`files` are those that a tool call touched, if a note may be about one.

        `rivals` are other sessions' recent edits of the files that it touched.
        """
        prompt = draft.text if draft and draft.kind == "prompt" else ""
        # A second delivery has no record, and gets no second hand-off or hint.
        is_new = name in self._rules.hints and bool(self._filed and self._filed.record)
        first = hint = ""
        if self._is_owed_briefing(name, event):
            first = self._briefing(prompt)
        elif is_new and prompt:
            first = self._handoff(prompt) or self._catch_up()
        elif is_new and self._filed and not self._rules.with_prompts:
            # Its prompt took no reply, so this comes with the turn's first result.
            for asked in self._store.records.latest(self._filed.session, "prompt", 1):
                first = self._handoff(asked.text)
            if not first and self._store.records.opens_a_turn(self._filed):
                first = self._catch_up()
        if is_new and draft and self._filed and not phrases.only_steers(prompt):
            room = min(self._room - tokens.estimate(first), self._settings["context.recallTokens"])
            hint = self._hint(draft, self._filed, room)
        notes = ""
        if is_new and files and self._filed:
            notes = self._file_notes(files, self._filed, self._room - tokens.estimate(first + hint))
        warning = self._overlap(rivals) if is_new and rivals else ""
        return "\n".join(filter(None, [first, warning, hint, notes]))

    def _catch_up(self) -> str:
        if not (self._filed and self._settings["context.catchUp"]):
            return ""
        heard = self._store.neighbours.news_since(self._filed.session)
        if heard is None:
            return ""
        from cavemem.alongside import catch_up

        room = min(self._room, self._settings["context.recallTokens"])
        reader = self._caught_up_reader()
        found = catch_up.since(self._store, reader, self._filed.session, heard, room)
        return self._once(found, CATCH_UP) if found.text else ""

    def _overlap(self, rivals: dict[str, list[Record]]) -> str:
        from cavemem.alongside import overlap

        assert self._filed
        room = min(self._room, self._settings["context.recallTokens"])
        found = overlap.warning(self._store, self._filed.session, rivals, room)
        return self._once(found, OVERLAP) if found.text else ""

    def _file_notes(self, files: list[str], filed: Filed, room: int) -> str:
        from cavemem.context import notes

        worktree = self._visit.place.worktree
        names = [relative_name(path, worktree, worktree) for path in files]
        room = min(room, self._settings["context.recallTokens"])
        found = notes.for_files(self._store, names, filed, worktree, room)
        return self._once(found, FILE_NOTES) if found.text else ""

    def _is_owed_briefing(self, name: str, event: Event) -> bool:
        if not self._settings["context.briefing"] or event.agent:
            return False
        if self._filed is None:
            return name in self._rules.briefing
        injections, session = self._store.injections, self._filed.session
        if name not in self._rules.briefing:
            return name in self._rules.hints and injections.missed_briefing(session)
        briefed_at = injections.last(session, BRIEFING)
        if briefed_at is None or event.kind == "compact":
            return True
        # A resumed conversation still holds its briefing. Only others' later work is news.
        if self._settings["context.catchUp"] and self._rules.with_prompts and self._rules.hints:
            return False  # its next prompt brings that
        others = self._store.sessions.worked_since(self._filed.project, session, briefed_at)
        return event.kind == "start" and others

    def _briefing(self, prompt: str) -> str:
        from cavemem.context import briefing

        reader = self._caught_up_reader()
        is_last_chance = not (prompt or self._rules.with_prompts)
        if is_last_chance and self._filed:  # its prompt may have come before, and taken no reply
            asked = self._store.records.earliest(self._filed.session, "prompt")
            prompt = asked.text if asked else ""
        task = self._own_task() or self._asked_for(reader, prompt)
        if is_last_chance and not (task or prompt):
            task = self._offered_unasked(reader)
        task = task if self._settings["context.handoff"] else None
        sizes = self._settings["context.briefingTokens"], self._settings["context.handoffTokens"]
        found = briefing.build(self._store, reader, task, briefing.Budget(*sizes, total=self._room))
        return self._once(found, BRIEFING, also=HANDOFF if task else "")

    def _caught_up_reader(self) -> Reader:
        from cavemem.ingest import live_transcripts  # half a millisecond, which most prompts save

        place = self._visit.place
        project = self._store.projects.find(place) or GLOBAL
        reader = Reader(
            project, place.worktree, place.branch, self._visit.session, ide=self._visit.ide
        )
        live_transcripts.bring_up_to_date(self._store, reader)
        return reader

    def _own_task(self) -> Task | None:
        """After a compaction, the session gets its own task back."""
        if self._filed and self._store.injections.was_compacted(self._filed.session):
            return self._store.tasks.at(self._filed.session, clock.LAST)
        return None

    def _asked_for(self, reader: Reader, prompt: str) -> Task | None:
        """A prompt has been taken into its session's tasks by now, which is what decides."""
        named = "" if self._rules.with_prompts else os.environ.get(CONTINUE_VARIABLE, "")
        if named:
            return choosing.taken_up_by(
                self._store, reader, phrases.continuing(*named.split("\n")[:2])
            )
        if not (self._filed and phrases.may_continue(prompt)):
            return None
        task = self._store.tasks.at(self._filed.session, clock.LAST)
        sessions = {one.session for one in self._store.tasks.stretches(task.id)} if task else set()
        return task if sessions - {self._filed.session} else None

    def _offered_unasked(self, reader: Reader) -> Task | None:
        task = choosing.next_task(self._store, reader)
        if (
            task is None
            or task.status != "unfinished"
            or clock.now() - task.touched_at > _RECENT_MS
        ):
            return None
        # Nobody has said that a colleague's task is this user's.
        return None if task.session.is_a_colleagues else task

    def _handoff(self, prompt: str) -> str:
        """The full hand-off, if this prompt continues another session's task."""
        if not (self._filed and self._settings["context.handoff"] and phrases.may_continue(prompt)):
            return ""
        store, session = self._store, self._filed.session
        call = store.records.earliest(session, "tool_call")
        if call and call.id != self._filed.record and not phrases.named(prompt)[0]:
            return ""  # it is about this session's own work
        from cavemem.context import briefing

        reader = self._caught_up_reader()
        task = self._asked_for(reader, prompt)
        if task is None or task.opening in store.injections.handed_over(session):
            return ""
        told = () if self._rules.may_lose_start else store.injections.in_context(session)[0]
        room = min(self._room, self._settings["context.handoffTokens"])
        return self._once(briefing.handoff_alone(store, reader, task, room, told), HANDOFF)

    def _hint(self, draft: Cleared, filed: Filed, room: int) -> str:
        if draft.is_request and self._settings["context.promptRecall"]:
            from cavemem.context import hints

            kind = "recall"
            worktree = self._visit.place.worktree
            found = hints.for_prompt(self._store, draft.text, filed, worktree, room)
        elif draft.details.error and self._settings["context.errorFixes"]:
            from cavemem.context import fixes

            kind = "fix"
            found = fixes.for_error(self._store, draft, filed, room)
        else:
            return ""
        if not found.text:
            return ""
        return self._once(found, kind)

    def _once(self, found: Context, kind: str, also: str = "") -> str:
        """Note the injection. Return its text, unless the hook of another scope has just given it."""
        if self._filed is None:
            return found.text
        injections, session, ts = self._store.injections, self._filed.session, self._visit.ts
        cost = tokens.estimate(found.text)
        try:
            with self._store.unflushed_transaction():
                if not injections.claim(session, ts, kind, found.text, cost, found.records):
                    return ""
                if also:  # its tokens are counted with the briefing's
                    injections.claim(session, ts, also, also, 0, found.records)
        except StoreError:
            pass
        return found.text
