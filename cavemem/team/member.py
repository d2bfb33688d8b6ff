"""This machine as a member of a team."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from cavemem.base import clock, files
from cavemem.base.errors import CavememError
from cavemem.base.project import locate
from cavemem.forgetting import erasing
from cavemem.memory import views
from cavemem.memory.workspace import record_named
from cavemem.store import Store
from cavemem.store.model import GLOBAL, Cleared
from cavemem.team import pull, push
from cavemem.team.connection import VERSION, Server, TeamError, connect, current_user, team_id
from cavemem.team.membership import Membership
from cavemem.team.mirror import exchange, switch
from cavemem.team.replies import Access, Departure, State, Traffic

_SYNC_WAIT = 600  # seconds for another sync to finish
# The store's variables.
_TEAM, _ACCESS, _PROBLEM, _SYNCED = "team id", "team access", "team problem", "team synced"


class Member:
    def __init__(self, store: Store, cwd: str = "") -> None:
        """`cwd` is the folder in which a command was run."""
        if store.home.is_project_store():
            raise CavememError(
                "A project with a store of its own cannot use team memory. Run this outside it."
            )
        self._store = store
        self._cwd = cwd
        self._path = store.home.team_file

    def join(self, url: str) -> Traffic:
        with connect(url) as server:
            team = team_id(server)
        if self._store.variables[_TEAM] not in ("", team):
            raise CavememError(
                "This store belongs to another team. Run `cavemem team leave` first."
            )
        self._store.variables[_TEAM] = team
        joined = Membership(url)
        with suppress(CavememError):  # consent was given for one member's mirror, not another's
            earlier = self.membership()
            joined = Membership(url, earlier.mirror and earlier.user == joined.user)
        joined.save(self._store.home)
        return self.sync()

    def share(self, ids: Sequence[str]) -> Traffic:
        """Mark records as shared, and send them now if the server can be reached."""
        store = self._store
        records = [record_named(store, id_) for id_ in ids]
        remotes = [self.writable_remote(record.project, f"#{record.id}") for record in records]
        with store.transaction():
            for record, remote in zip(records, remotes, strict=True):
                store.sharing.link(record.uuid, remote, mine=True, changes=1)
        return self._sending([views.handle(record.id) for record in records])

    def share_task(self, project: int, task: Cleared) -> Traffic:
        """An earlier hand-off of the same task stays, since a colleague's work may build on it."""
        store, remote = self._store, self.writable_remote(project, "the task")
        with store.transaction():
            added = store.intake.add(project, None, task)
            store.sharing.link(task.uuid, remote, mine=True, changes=1)
        return self._sending([views.handle(added or 0)])

    def _sending(self, shared: list[str]) -> Traffic:
        try:
            return {"shared": shared, **self.sync()}
        except TeamError as error:
            self._store.request_sync()
            waiting = self._store.sharing.count_waiting()
            return {"shared": shared, "waiting": waiting, "warnings": [str(error)]}

    def writable_remote(self, project: int, what: str) -> str:
        self.membership()
        remote = self._known_writable_remote(project)
        if remote is None:
            with suppress(TeamError):  # they may have been given access since the last sync
                self.sync()
            remote = self._known_writable_remote(project)
        if remote is not None:
            return remote
        remotes = self._store.projects.remotes(project)
        if project == GLOBAL:
            why = "it is global, and only a project's memory can be shared."
        elif not remotes:
            why = "its repository has no git remote, by which colleagues could know it. Add one."
        else:
            why = f"you are not a writer of {remotes[0]}. Ask the team's administrator."
        raise CavememError(f"Cannot share {what}: {why}")

    def shared(self) -> list[push.Shared]:
        """What this member has on the server, also if it is no longer stored here."""
        with connect(self.membership().url) as server:
            self._identify(server)
            return push.own_rows(server)

    def sync(self, wait: float = _SYNC_WAIT, quiet_for: int = 0) -> Traffic:
        """`wait` is for another sync. A session's transcript is read once it is `quiet_for` this long."""
        store = self._store
        self.membership()
        self._note_checkout()
        try:
            with self._sync_lock(wait), connect(self.membership().url) as server:
                me, access = self._identify(server)
                mirrored = exchange.run(store, server, quiet_for)
                push.apply_rule(store, access)
                sent = push.push(store, server, access)
                received = sum(pull.pull(store, server, remote, me) for remote in access)
        except TeamError as error:
            store.variables[_PROBLEM] = str(error)
            raise
        with store.transaction():
            store.variables[_ACCESS] = json.dumps(access)
            store.variables[_PROBLEM] = ""
            store.variables[_SYNCED] = clock.iso(clock.now())
        if received:
            store.wake_worker()
        waiting = store.sharing.count_waiting()
        done: Traffic = {"sent": sent, "received": received, "waiting": waiting, "projects": access}
        if mirrored:
            done["mirror"] = mirrored
        if warnings := self._warnings():
            done["warnings"] = warnings
        return done

    def check_mirror(self) -> None:
        """Raise if the server cannot hold a mirror now."""
        with connect(self.membership().url) as server:
            self._identify(server)

    def start_mirror(self) -> Traffic:
        with self._sync_lock(), connect(self.membership().url) as server:
            self._identify(server)
            switch.create(server)
            self._store.variables[exchange.NOTICE] = ""
            self.membership()._replace(mirror=True).save(self._store.home)
        return self.sync()

    def stop_mirror(self) -> int:
        """This needs no server. Returns how many changes had not been sent."""
        with self._sync_lock():
            self.membership()._replace(mirror=False).save(self._store.home)
            self._store.variables[exchange.NOTICE] = ""
            unsent = self._store.outbox.count()
            switch.stop(self._store)
        return unsent

    def delete_mirror(self) -> bool:
        with connect(self.membership().url) as server:
            self._identify(server)
            return switch.delete(server)

    def state(self, reach: bool) -> State:
        """With `reach`, the server is asked. Otherwise the state is that of the last sync."""
        store = self._store
        found: State = {
            "projects": self._known_access(),
            "waiting": store.sharing.count_waiting(),
            "last_sync": store.variables[_SYNCED] or None,
            "problem": store.variables[_PROBLEM],
            "mirror": {
                "on": self.has_mirror(),
                "paused": exchange.is_paused(store),
                "waiting": store.outbox.count(),
            },
            "warnings": self._warnings(),
        }
        if reach:
            try:
                with connect(self.membership().url) as server:
                    me, access = self._identify(server)
                found |= {"member": me, "projects": access, "schema": VERSION, "problem": ""}
            except TeamError as error:
                found["problem"] = str(error)
        return found

    def leave(self) -> Departure:
        """Remove what came from the team. What was written here stays, also on the server."""
        if not os.path.exists(self._path):
            raise CavememError("This machine is in no team. `cavemem team join URL` joins one.")
        store = self._store
        with self._sync_lock(), store.transaction():
            unsent = store.sharing.count_waiting() + store.outbox.count()
            theirs = store.sharing.received()
            for id_ in theirs:
                record = record_named(store, id_)
                store.erasure.delete(record)
                store.sessions.delete_if_empty(record.session_key or 0)
            store.sharing.unlink_all()
            store.outbox.close()
            files.remove(self._path)
        erasing.finish(store)
        return {"removed": len(theirs), "unsent": unsent}

    def membership(self) -> Membership:
        return Membership.read(self._store.home)

    def has_mirror(self) -> bool:
        with suppress(CavememError):
            return self.membership().mirror
        return False

    def _warnings(self) -> list[str]:
        found = [
            f"#{id_} was not shared, because {problem}. Shorten it with `cavemem edit {id_}`, or forget it."
            for id_, problem in self._store.sharing.problems()
        ]
        return [*found, *filter(None, [self._store.variables[exchange.NOTICE]])]

    def _sync_lock(self, wait: float = _SYNC_WAIT) -> BinaryIO:
        return files.wait_for_lock(f"{self._path}.lock", wait)

    def _note_checkout(self) -> None:
        """The checkout at hand may have got its remote since it was last seen."""
        if not self._cwd:
            return
        place = locate(self._cwd)
        with self._store.transaction():
            if place.remote and self._store.projects.find(place):
                self._store.checkouts.ensure(place)

    def _identify(self, server: Server) -> tuple[str, Access]:
        if self._store.variables[_TEAM] not in ("", team_id(server)):  # a repair loses the variable
            raise TeamError(
                "The server holds another team than this store joined. "
                "Run `cavemem team leave`, then join."
            )
        mine = (
            "SELECT project, access FROM cavemem.members WHERE role = current_user ORDER BY project"
        )
        access: Access = dict(server.execute(mine).fetchall())
        if not access:
            raise TeamError("You are a member of no project. Ask the team's administrator.")
        return current_user(server), access

    def _known_access(self) -> Access:
        return dict(json.loads(self._store.variables[_ACCESS] or "{}"))

    def _known_writable_remote(self, project: int) -> str | None:
        access = self._known_access()
        remotes = self._store.projects.remotes(project)
        return next((remote for remote in remotes if access.get(remote) == "writer"), None)
