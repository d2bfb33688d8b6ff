"""Where every import puts what it reads: redacted, in the right store, in short transactions."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Self

from cavemem.base.home import Home
from cavemem.base.ids import digest
from cavemem.base.project import Place, locate, places_of, remote_at
from cavemem.base.text import well_formed
from cavemem.forgetting import erasing
from cavemem.ingest.tool_calls import EXCLUDED_MARK, without_excluded
from cavemem.learning import card
from cavemem.privacy import switches
from cavemem.privacy.gate import Gate
from cavemem.privacy.pauses import Pauses
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import CAPTURED, GLOBAL, HIDDEN, STATUSES, Cleared, Draft, Record, Visit
from cavemem.transfer.pacing import Pacer
from cavemem.work import tasks

UNKNOWN_PROJECT = "unknown"
NOWHERE = Place("", "")
_PROBLEMS_SHOWN = 5


@dataclass
class Report:
    added: int = 0
    known: int = 0  # were there already
    updated: int = 0  # were there, and got a later review or edit
    forgotten: int = 0  # were there, and had been forgotten elsewhere
    sessions: int = 0
    skipped: int = 0
    left_out: int = 0  # came from an excluded project, or from a time when capture was off
    missing: int = 0  # were announced by an export that then ended early
    problems: list[str] = field(
        default_factory=list
    )  # the first few of a file, or all of a history

    def pass_over(self, problem: str, count: int = 1) -> None:
        self.skipped += count
        self.problems.append(problem)

    def skip(self, problem: str) -> None:
        self.skipped += 1
        if len(self.problems) < _PROBLEMS_SHOWN:
            self.problems.append(problem)


class Owner(NamedTuple):
    """Where a record belongs."""

    store: Store
    project: int
    place: Place = NOWHERE
    session: int | None = None
    checkout: int | None = None


class Sink:
    """Use it in a `with` block. What a failure rolls back comes again with the next run."""

    def __init__(
        self,
        home: Home,
        report: Report | None = None,
        *,
        route: bool = True,
        mirror: bool = False,
        skips_excluded: bool = False,
    ) -> None:
        """With `route`, a project that has a store of its own gets its records there. What comes from
        the `mirror` is masked, and not sent back. Only an import `skips_excluded` projects."""
        home.settings.require_readable()
        self.home = home
        self.gate = Gate(home.settings, masks=mirror or None)
        self.report = report or Report()
        self.project_at = cache(self._project_at)
        self.project_named = cache(self._project_named)
        self.remote_at = cache(remote_at)
        self._skips_excluded = skips_excluded
        self.pauses: Pauses | None = None  # for what another tool captured on this machine
        self.is_mirror = mirror
        self._blank: set[Store] = set()  # they held neither a record nor a tombstone when opened
        self._places_of = cache(self._find_places)
        self._checkout_of = cache(lambda store, project: store.projects.checkout(project))
        self._route = route
        self._stores: dict[str, Store] = {}  # by path
        self._pacer = Pacer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        with ExitStack() as closing:
            for store in self._stores.values():
                closing.enter_context(store)
            self._pacer.end(*failure)
            if not any(failure):
                for store in self._stores.values():
                    self._finish(store)

    def _finish(self, store: Store) -> None:
        store.catch_up()
        if self.report.added or self.report.updated:
            tasks.update_all(store)
            card.refresh(store, eagerly=not self.is_mirror)
            store.request_sync()
        if store.tombstones.dated():
            with store.transaction():
                erasing.delete_names(store)
        if store.erasure.is_pending():
            erasing.finish(store)

    def use(self, store: Store) -> Store:
        """Begin a transaction on the store, or go on with its open one."""
        return self._pacer.use(store)

    def commit(self) -> None:
        self._pacer.commit()

    def main_store(self) -> Store:
        return self._open(self.home)

    def store_of(self, place: Place) -> Store:
        if not self._route:
            return self.main_store()
        return self._open(self.home.serving(place))

    def every_store(self) -> list[Store]:
        if not self._route:
            return [self.main_store()]
        return [self._open(home) for home in self.home.every_store()]

    def existing_stores(self) -> list[Store]:
        """Like `every_store`, but it creates none."""
        homes = self.home.every_store()
        return [self._open(home) for home in homes if os.path.exists(home.database)]

    def everywhere(self) -> Owner:
        """The owner of global records."""
        return Owner(self.main_store(), GLOBAL)

    def project_of(self, place: Place) -> Owner:
        if not place.root:
            return self.project_named(UNKNOWN_PROJECT)
        store = self.use(self.store_of(place))
        found = store.checkouts.ensure(place)
        # Today's branch says nothing of a past session's.
        return Owner(store, found.project, place._replace(branch=""), checkout=found.id)

    def session(self, owner: Owner, start: Visit, seen: int | None, ended: int | None) -> Owner:
        """Return the owner of this session's records."""
        start = start._replace(
            session=well_formed(start.session),
            ide=well_formed(start.ide),
            cwd=well_formed(start.cwd),
        )
        sessions = self.use(owner.store).sessions
        if not sessions.named(start.session):
            self.report.sessions += 1
        key = sessions.touch(owner.project, start, owner.checkout)
        for ts, phase in ((seen, ""), (ended, "end")):
            if ts is not None:
                sessions.touch(owner.project, start._replace(ts=ts, phase=phase))
        return owner._replace(session=key)

    def record(self, owner: Owner, draft: Draft, id_: int | None = None) -> int | None:
        """Redact and store a record. Returns its id if it is new, or has changed."""
        if self._skips_excluded and self._is_switched_off(owner, draft):
            self.report.left_out += 1
            return None
        gate = self.gate.at(self._checkout_of(owner.store, owner.project))
        cleared = clear(without_excluded(draft, gate), gate)
        if not cleared.text.strip():
            return None
        records = self.use(owner.store).records
        known = records.by_uuid(draft.uuid) if draft.uuid else None
        stored: int | None
        if known and version(cleared) > version(known):
            self._revise(owner.store, known, cleared)
            stored = known.id
        elif not known and self._was_forgotten(owner, cleared):
            self.report.known += 1
            stored = None
            if draft.uuid and self.is_mirror:  # so that it goes from the server too
                owner.store.tombstones.add([digest(draft.uuid)])
        else:
            stored = self.add(owner, cleared, id_)
        if stored and self.is_mirror:
            owner.store.outbox.take_back(stored)
        return stored

    def _was_forgotten(self, owner: Owner, cleared: Cleared) -> bool:
        """One export is consistent in itself, so it is restored whole. A mirror has several writers."""
        if owner.store in self._blank and not self.is_mirror:
            return False
        return owner.store.intake.has_forgotten_record(owner.project, owner.session, cleared)

    def _revise(self, store: Store, known: Record, cleared: Cleared) -> None:
        self.report.updated += 1
        is_hidden = cleared.text.endswith(EXCLUDED_MARK) and cleared.text != known.text
        if is_hidden or cleared.text.count(MASK) > known.text.count(MASK):  # `redact` was run there
            store.erasure.overwrite(known, cleared)
        else:
            store.revisions.rewrite(known, cleared, spread=not self.is_mirror)
        if cleared.kind == HIDDEN:
            store.regrouping.recount(known.session_key)

    def add(
        self, owner: Owner, cleared: Cleared, id_: int | None = None, terms: str = ""
    ) -> int | None:
        stored = self.use(owner.store).intake.add(owner.project, owner.session, cleared, id_, terms)
        if stored is None:
            self.report.known += 1
        else:
            self.report.added += 1
        return stored

    def _open(self, home: Home) -> Store:
        if home.database not in self._stores:
            self.commit()  # opening may upgrade the store, which takes time
            store = self._stores[home.database] = Store.open(home)
            store.catch_up()
            if not (store.records.last_id() or store.tombstones.exist()):
                self._blank.add(store)
        return self._stores[home.database]

    def _project_at(self, cwd: str) -> Owner:
        if not cwd:
            return self.project_of(NOWHERE)
        return self.project_of(locate(cwd))

    def _project_named(self, name: str) -> Owner:
        name = well_formed(name)
        for root in self.home.stores():
            if os.path.basename(root) == name and os.path.isdir(root):
                return self.project_at(root)
        store = self.use(self.main_store())
        matches = store.projects.named(name)
        if matches:
            return Owner(store, matches[0].id)
        return Owner(store, store.projects.create(name))

    def _is_switched_off(self, owner: Owner, draft: Draft) -> bool:
        if draft.kind not in CAPTURED or owner.project == GLOBAL:
            return False
        excluded = self.home.settings["capture.excludeProjects"]
        places = self._places_of(owner.store, owner.project) if excluded or self.pauses else []
        if any(switches.is_excluded(excluded, place) for place in places):
            return True
        return any(self.pauses and self.pauses.covering(place, draft.ts) for place in places)

    def _find_places(self, store: Store, id_: int) -> list[Place]:
        project = store.projects.by_id(id_)
        assert project
        return places_of(project.name, project.paths, project.remotes)


def version(record: Record | Cleared) -> tuple[int, int, int]:
    """Of two copies of a record, the greater wins, in whichever order they meet.

    Format 1 did not note when a review was made, so then the status that is further on wins.
    """
    resolution = digest(record.details.resolution) if record.details.resolution else 0
    return record.revised_at, STATUSES.index(record.status), resolution
