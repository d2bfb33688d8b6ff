"""Keeping the stored checkouts in step with the disk, as `placing` decides."""

import os
from contextlib import nullcontext, suppress

from cavemem.base.errors import StoreError
from cavemem.base.project import Place, first_commit, locate
from cavemem.base.remotes import is_same_repository
from cavemem.store.database import Database
from cavemem.store.placing import Checkout, Placement
from cavemem.store.projects import Projects, as_checkout, is_there
from cavemem.store.regrouping import Regrouping

_INSERT = """INSERT INTO checkouts (path, born, address, first_commit, remote, project, doubt)
             VALUES (:path, :born, :address, :first_commit, :remote, :project, :doubt)"""
_UPDATE = """UPDATE checkouts SET path = :path, born = :born, address = :address, remote = :remote,
                                  first_commit = :first_commit, doubt = :doubt, is_displaced = 0
             WHERE id = :id"""


class Checkouts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._projects = Projects(db)
        self._regrouping = Regrouping(db)

    def ensure(self, place: Place) -> Checkout:
        """Inside a transaction: find or add the checkout, and with it its project."""
        for relative in self._changed_relatives(place):
            self._settle(relative)
        return self._settle(place)

    def refresh(self, place: Place) -> None:
        """Before a reading: take in a move or a new remote. It adds no checkout."""
        changed = self._changed_relatives(place)
        if not self._projects.unchanged(place) and os.path.isdir(place.root):
            changed += [place] if self._projects.placement(place).checkout else []
        if changed:
            transaction = nullcontext() if self._db.in_transaction else self._db.transaction()
            with suppress(StoreError), transaction:
                for one in changed:
                    self._settle(one)

    def _changed_relatives(self, place: Place) -> list[Place]:
        """A clone of the same remote may have got another since it was last used."""
        if not place.address:
            return []
        known = self._projects.checkouts()
        related = [one for one in known if is_same_repository(one.address, place.address)]
        found = [(one, locate(one.path)) for one in related if one.path != place.root]
        return [
            now
            for one, now in found
            if one.born and (now.root, now.born) == (one.path, one.born)
            if now.address != one.address
        ]

    def _settle(self, place: Place) -> Checkout:
        placement = self._projects.placement(place)
        seen, known = as_checkout(place), placement.checkout
        if known is None:
            project = placement.project or self._projects.create(place.name)
            new = seen._replace(project=project, doubt=placement.doubt)
            new = new._replace(id=self._db.run(_INSERT, new._asdict()).lastrowid or 0)
            self._take_path(new)
            return new
        if not is_there(seen):  # a transcript can add only a remote that was not known
            if known.address or not seen.address:
                return known
            seen = known._replace(address=seen.address, remote=seen.remote)
        now = known._replace(
            path=seen.path,
            born=seen.born,
            address=seen.address,
            remote=seen.remote,
            first_commit=known.first_commit or first_commit(seen.path),
            doubt=placement.doubt,
            is_displaced=False,
        )
        if now != known:
            self._db.run(_UPDATE, now._asdict())
            self._take_path(now)
        if now.path != known.path:
            self._follow_move(known, now)
        return now._replace(project=self._regroup(now, placement))

    def _take_path(self, checkout: Checkout) -> None:
        displace = "UPDATE checkouts SET is_displaced = 1 WHERE path = ? AND id != ?"
        self._db.run(displace, (checkout.path, checkout.id))
        self._db.run("DELETE FROM aliases WHERE kind = 'path' AND value = ?", (checkout.path,))

    def _follow_move(self, old: Checkout, new: Checkout) -> None:
        values = (old.path, old.project, old.born)
        self._db.run("REPLACE INTO aliases VALUES ('former path', ?, ?, ?)", values)
        self._regrouping.follow_move(old, new.path)
        if [one.id for one in self._projects.checkouts(old.project)] == [old.id]:
            rename = "UPDATE projects SET name = ? WHERE id = ? AND name = ? AND NOT named_at"
            self._db.run(rename, (Place(new.path, "").name, old.project, Place(old.path, "").name))

    def _regroup(self, checkout: Checkout, placement: Placement) -> int:
        if placement.project == checkout.project:
            return checkout.project
        return self._regrouping.move_checkout(checkout, placement.project)
