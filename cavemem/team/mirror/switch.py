"""Turning a store's mirror on and off, and what may pass through it."""

import json
import secrets
from typing import NamedTuple

from cavemem.base import ids
from cavemem.base.project import Place
from cavemem.privacy import switches
from cavemem.store import Store
from cavemem.team.connection import Server

CURSOR = "team mirror cursor"
_WRITER, _TERMS = "team mirror writer", "team mirror terms"
_SETTINGS = ("capture.enabled", "capture.excludeProjects", "capture.includeProjects")


class Mirror(NamedTuple):
    id: str  # the server's
    writer: int  # this store's


def on_server(server: Server) -> str | None:
    """The id of this member's mirror, if they have one."""
    found = server.execute("SELECT id::text FROM cavemem.mirrors WHERE owner = current_user")
    return next((str(id_) for (id_,) in found.fetchall()), None)


def create(server: Server) -> None:
    insert = "INSERT INTO cavemem.mirrors (owner) VALUES (current_user) ON CONFLICT DO NOTHING"
    server.execute(insert)


def delete(server: Server) -> bool:
    """Returns whether there was a copy."""
    return bool(server.execute("DELETE FROM cavemem.mirrors WHERE owner = current_user").rowcount)


def prepared(store: Store, id_: str) -> Mirror:
    """Start from the beginning for a new mirror, after a repair, and when other projects may pass."""
    terms = ids.slug(id_, json.dumps([store.home.settings[key] for key in _SETTINGS]))
    if store.variables[_TERMS] != terms or not store.outbox.is_open():
        with store.transaction():
            store.outbox.open()
            store.variables[CURSOR] = ""
            store.variables[_WRITER] = str(secrets.randbits(63))
            store.variables[_TERMS] = terms
    return Mirror(id_, int(store.variables[_WRITER]))


def stop(store: Store) -> None:
    with store.transaction():
        store.outbox.close()


def may_pass(store: Store, project: list[Place]) -> bool:
    """Whether this machine captures the project. One that it leaves alone neither goes nor comes."""
    settings = store.home.settings
    if any(switches.is_excluded(settings["capture.excludeProjects"], place) for place in project):
        return False
    return any(switches.serves(settings, place) for place in project)
