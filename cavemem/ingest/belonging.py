"""Where an event belongs, if its IDE leaves that open: in which root, and to which session."""

import os
from contextlib import suppress

from cavemem.base import clock
from cavemem.base.errors import StoreError
from cavemem.base.home import Home
from cavemem.base.project import Place, is_inside
from cavemem.ingest import arguments
from cavemem.plugin.events import Event
from cavemem.store import Store

_LONGEST_DELEGATION_MS = 60 * clock.MINUTE


def in_its_root(event: Event) -> Event:
    """Move a tool call to the root of the workspace that holds its file, or its working folder."""
    if event.tool is None or len(event.roots) < 2:
        return event
    folder = arguments.folder(event.tool.arguments, event.cwd)
    path = os.path.join(folder, *arguments.files(event.tool.arguments)[:1])
    holding = [root for root in event.roots if is_inside(path, root)]
    root = max(holding, key=len, default=event.roots[0])
    if root == event.roots[0]:
        return event
    # The transcript is followed for the first root, where the prompts are.
    return event._replace(launch_folder=root, transcript="")


def under_its_parent(event: Event, ide: str, home: Home, place: Place) -> Event:
    """A session begins with a start or a prompt. One that begins with a tool call, while another is
    open in the same place, is that one's subagent."""
    with suppress(StoreError, OSError), Store.open_for_hook(home.serving(place)) as store:
        if not store.sessions.named(event.session):
            since = clock.now() - _LONGEST_DELEGATION_MS
            parent = store.sessions.likeliest_parent(ide, place.worktree, since)
            if parent:
                return event._replace(session=parent.id, agent="subagent", thread=event.session)
    return event
