"""This machine as a member of a team."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress

from cavemem.base import clock, files
from cavemem.base.errors import CavememError
from cavemem.base.project import locate
from cavemem.capture.follow_up import ask_for_sync, wake_worker
from cavemem.memory import Memory, views
from cavemem.memory.views import Json
from cavemem.store import erasure, notes, projects, records, sharing
from cavemem.store.database import transaction
from cavemem.team import pulling, pushing
from cavemem.team.connection import VERSION, Server, TeamError, connect, team_id


class Member:
    def __init__(self, memory: Memory) -> None:
        if memory.home is not memory.main_home:
            raise CavememError(
                "A project with a store of its own cannot use team memory. Run this outside it."
            )
        self._memory = memory
        self._path = memory.home.team_file

    def join(self, url: str) -> Json:
        with connect(url) as server:
            team = team_id(server)
        if notes.get(self._memory.db, "team id") not in ("", team):
            raise CavememError(
                "This store belongs to another team. Run `cavemem team leave` first."
            )
        notes.put(self._memory.db, "team id", team)
        files.write_private(self._path, json.dumps({"format": 1, "url": url}).encode())
        return self.sync()

    def share(self, ids: Iterable[str]) -> Json:
        """Link records, and send them now if the server can be reached."""
        self._url()
        memory = self._memory
        access = json.loads(notes.get(memory.db, "team access") or "{}")
        if any(self._remote(id_, access) is None for id_ in ids):
            with suppress(TeamError):  # they may have been given access since the last sync
                access = self.sync()["projects"]
        with transaction(db := memory.db):
            for id_ in ids:
                if (remote := self._remote(id_, access)) is None:
                    raise CavememError(
                        f"Cannot share {id_}: you are not a writer of its project, or it is global, or its "
                        "repository has no remote. `cavemem team status` lists your projects."
                    )
                sharing.link(db, memory.record(id_).uuid, remote, mine=True, changes=1)
        shared: Json = {"shared": [views.handle(memory.record(id_).id) for id_ in ids]}
        try:
            return shared | self.sync()
        except TeamError as error:
            ask_for_sync(memory.db, memory.home)
            return shared | {"waiting": sharing.count_waiting(memory.db), "warnings": [str(error)]}

    def sync(self) -> Json:
        memory, url = self._memory, self._url()
        with transaction(db := memory.db):  # so that the checkout at hand is known by its remote
            if (place := locate(memory.cwd)).remote and projects.find(db, place):
                projects.ensure(db, place)
        try:
            with files.locked(f"{self._path}.lock", wait=600), connect(url) as server:
                me, access = self._identify(server)
                pushing.apply_rule(memory, access)
                sent = pushing.push(memory, server, access)
                received = sum(pulling.pull(memory, server, remote, me) for remote in access)
        except TeamError as error:
            notes.put(db, "team problem", str(error))
            raise
        with transaction(db):
            for name, value in (
                ("access", json.dumps(access)),
                ("problem", ""),
                ("synced", clock.iso(clock.now())),
            ):
                notes.put(db, f"team {name}", value)
        if received:
            wake_worker(db, memory.home)
        return {
            "sent": sent,
            "received": received,
            "waiting": sharing.count_waiting(db),
            "projects": access,
        }

    def state(self, reach: bool) -> Json:
        """With `reach`, the server is asked; else the last sync tells."""
        db = self._memory.db
        found: Json = {
            "projects": json.loads(notes.get(db, "team access") or "{}"),
            "waiting": sharing.count_waiting(db),
            "last_sync": notes.get(db, "team synced") or None,
            "problem": notes.get(db, "team problem"),
        }
        if reach:
            try:
                with connect(self._url()) as server:
                    me, access = self._identify(server)
                found |= {"member": me, "projects": access, "schema": VERSION, "problem": ""}
            except TeamError as error:
                found["problem"] = str(error)
        return found

    def leave(self) -> Json:
        """Remove what came from the team. What was written here stays, also on the server."""
        if not os.path.exists(self._path):
            raise CavememError("This machine is in no team.")
        with files.locked(f"{self._path}.lock", wait=600), transaction(db := self._memory.db):
            unsent = sharing.count_waiting(db)
            theirs = [record.id for record in records.stream(db, "WHERE r.origin = 'team'")]
            for id_ in theirs:
                records.delete(db, records.by_ids(db, [id_])[0])
            sharing.unlink_all(db)
            files.remove(self._path)
        erasure.wipe(db)
        return {"removed": len(theirs), "unsent": unsent}

    def _url(self) -> str:
        try:
            with open(self._path, "rb") as file:
                return str(json.load(file)["url"])
        except (OSError, ValueError, KeyError, TypeError):
            raise CavememError("This machine is in no team. Run `cavemem team join URL`.") from None

    def _identify(self, server: Server) -> tuple[str, dict[str, str]]:
        # A repaired store has lost its notes.
        if notes.get(self._memory.db, "team id") not in ("", team_id(server)):
            raise TeamError(
                "The server holds another team than this store joined. Run `cavemem team leave`, then join."
            )
        mine = (
            "SELECT project, access FROM cavemem.members WHERE role = current_user ORDER BY project"
        )
        access: dict[str, str] = dict(server.execute(mine).fetchall())
        if not access:
            raise TeamError("You are a member of no project. Ask the team's administrator.")
        return server.info.user, access

    def _remote(self, id_: str, access: dict[str, str]) -> str | None:
        owner = self._memory.record(id_).project
        remotes = (
            remote for p in projects.every(self._memory.db) if p.id == owner for remote in p.remotes
        )
        return next((remote for remote in remotes if access.get(remote) == "writer"), None)
