"""Storing a transcript's events where they belong, without doubling what is there."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from cavemem.base.project import Place
from cavemem.base.text import counted, without_colour
from cavemem.importers import copies
from cavemem.importers.corrections import SessionImport
from cavemem.importers.ordering import Due
from cavemem.importers.preparing import Broken, Entry, Ready, Unreadable
from cavemem.importers.routes import Routes
from cavemem.importers.shown_secrets import LearningGates
from cavemem.ingest import arguments, belonging, drafts
from cavemem.ingest.admission import Admission, earliest
from cavemem.plugin.events import HASHED_FOLDER, Event
from cavemem.privacy import marks
from cavemem.privacy.gate import Gate
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.model import Cleared, Visit
from cavemem.transfer.sink import Sink
from cavemem.work import upkeep

_CACHED_SESSIONS = 16
_MAX_PASSED_OVER = 100_000


def _holds(ready: Ready, place: Place, gate: Gate) -> bool:
    """Whether its draft is the one that this gate would make."""
    if (ready.place.root, ready.place.worktree) != (place.root, place.worktree):
        return False
    if not gate.learned:
        return True
    call = ready.event.tool
    texts = [ready.draft.text, ready.event.text]
    if call:
        texts += [call.name, call.output, *(text for _, text in arguments.texts(call.arguments))]
        texts.append(without_colour(call.output))
    whole = "\n".join(texts)
    return not any(value in whole for value in gate.learned)


class Filer:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._report = sink.report
        self._routes = Routes(sink)
        self._side_roots = lru_cache(_CACHED_SESSIONS)(self._find_side_roots)
        self._broken: Counter[str] = Counter()  # the transcript's unusable entries, by reason
        self._sessions: dict[tuple[str, str], SessionImport] = {}  # of the transcript in hand
        self._with_forgotten: set[tuple[Store, str]] = set()  # its sessions that had such an event
        self._is_resumed = False
        self.touched: dict[tuple[Store, int], None] = {}  # sessions, until the caller clears it
        self._ancestry = copies.Ancestry()
        self._passed_over: set[int] = set()  # the times of entries that give no record
        self.gates = LearningGates(sink)
        self._admission = Admission(sink.home)
        self._admission.watch_for_forks()
        self._unmasked = Gate(sink.home.settings, masks=False)

    def transcript(self, due: Due, entries: Iterable[Entry]) -> int | None:
        """Returns where a later import may begin, or None if that has to read all of this again."""
        ide, name, start = due.job.ide, due.job.name, due.job.start
        self._sessions.clear()
        self._passed_over.clear()
        self._is_resumed = start > 0
        self._broken.clear()
        self._ancestry = copies.Ancestry()
        complete, is_understood = True, start > 0
        for entry in entries:
            if isinstance(entry, int):
                start = entry
            elif isinstance(entry, Unreadable):
                what = "the rest" if is_understood else "it"
                self._report.pass_over(f"{name}: {what} cannot be read ({entry.reason})")
                complete = False
            elif isinstance(entry, Broken):
                is_understood |= entry.is_an_event
                self._broken[entry.reason] += 1
            else:
                is_understood = True
                ready = entry if isinstance(entry, Ready) else None
                complete &= self._take(
                    ide, entry.event if isinstance(entry, Ready) else entry, ready
                )
        for reason, count in self._broken.items():
            self._report.pass_over(f"{name}: {counted(count, 'item')}, {reason}", count)
        # A later cavemem may know its format, and until then each import names it again.
        complete &= is_understood or not self._broken
        for session in self._sessions.values():
            session.finish(complete, self._passed_over, self._ancestry.original)
            self.touched[session.store, session.session.key] = None
        while self._with_forgotten:
            store, session_id = self._with_forgotten.pop()
            for row in store.sessions.named(session_id):
                upkeep.drop_withheld_summaries(self._sink.use(store), row.key)
        return start if complete else None

    def _take(self, ide: str, event: Event, ready: Ready | None) -> bool:
        """Return False if the transcript should be read again, because its folder is not yet known."""
        route = self._routes.of(event)
        if route.store and event.tool and event.since == 0 and not event.roots:
            # Such a transcript names one root. Hooks have filed the calls in others under those.
            event = event._replace(roots=(event.cwd, *self._side_roots(route.store, event.session)))
            event = belonging.in_its_root(event)
            route, ready = self._routes.of(event), None
        visits = [
            drafts.visit(event, ide, place) for place in dict.fromkeys([route.then, route.now])
        ]
        if route.store and all(self._admission.admits_past(event, visit) for visit in visits):
            self._store(self._sink.use(route.store), event, visits, ready)
        elif event.text or event.tool:
            self._report.left_out += 1
        return bool(route.then.root) or not event.cwd.startswith(HASHED_FOLDER)

    def _find_side_roots(self, store: Store, session: str) -> list[str]:
        return store.sessions.side_roots(session)

    def _store(self, store: Store, event: Event, visits: list[Visit], ready: Ready | None) -> None:
        """The first visit is at the folder that the transcript names, and the last where that is now."""
        then, visit = visits[0], visits[-1]
        if event.cwd.startswith(HASHED_FOLDER):  # paths cannot start from a digest
            event = event._replace(cwd=then.place.worktree)
            then, ready = then._replace(cwd=event.cwd), None
        gate = self.gates.at(then.place)
        if ready and not _holds(ready, then.place, gate):
            ready = None
        draft = ready.draft if ready else self.gates.draft(event, then)
        unmasked = draft
        if (
            draft and MASK in draft.text
        ):  # it may have been stored before the rules found its secret
            unmasked = drafts.draft(event, then, self._unmasked) or draft
        forms = (
            [draft, unmasked, *drafts.earlier_forms(event, then, draft, gate)]
            if draft and unmasked
            else []
        )
        if event.former_id:
            visits = [*visits, then._replace(session=event.former_id)]
        if any(
            store.intake.has_forgotten_event(one, *forms, since=earliest(event)) for one in visits
        ):
            self._with_forgotten.add((store, visit.session))
            self._report.known += bool(draft)
        elif draft and unmasked:
            self._file(store, event, visit, draft, unmasked, ready.terms if ready else "")
        else:
            self._ancestry.note(store, event, None)
            if event.copy_of:
                self._stored_session(store, event, visit)
            if len(self._passed_over) < _MAX_PASSED_OVER:
                self._passed_over.add(visit.ts)

    def _file(
        self,
        store: Store,
        event: Event,
        visit: Visit,
        draft: Cleared,
        unmasked: Cleared,
        terms: str,
    ) -> None:
        known = self._sessions.get((visit.session, visit.place.root))
        project = known.project if known else store.projects.find(visit.place)
        twin = copies.twin_of(store, project, event, draft) if project else None
        self._ancestry.note(store, event, twin if event.copy_of else None)
        if twin and twin.details.copied and not event.copy_of:
            self._session(event, visit).reclaim(twin)
        elif twin or self._ancestry.owns(event):
            stored = self._stored_session(store, event, visit) if event.copy_of else None
            if stored:
                stored.disown(draft, twin, self._ancestry.original)
        elif event.copy_of and copies.may_have_been_withheld(self._sink.home, store, event):
            marks.note_gap(self._sink.home, visit.session, marks.PRIVATE, visit.ts)
        else:
            self._session(event, visit).add(visit, draft, unmasked, terms)
            return
        self._report.known += 1

    def _session(self, event: Event, visit: Visit) -> SessionImport:
        name = (visit.session, visit.place.root)
        if name not in self._sessions:
            since = visit.ts if self._is_resumed else 0
            self._sessions[name] = SessionImport(self._sink, event, visit, since)
        return self._sessions[name]

    def _stored_session(self, store: Store, event: Event, visit: Visit) -> SessionImport | None:
        """For a copy, which neither begins a session nor says when that began."""
        rows = store.sessions.named(visit.session)
        return self._session(event, visit._replace(ts=rows[0].started_at)) if rows else None
