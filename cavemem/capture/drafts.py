"""From a neutral event to what is stored of it."""

from cavemem.base import clock, ids
from cavemem.base.project import Place, locate
from cavemem.base.text import head_and_tail, well_formed
from cavemem.capture import tool_calls
from cavemem.context import frame
from cavemem.plugin.events import Event
from cavemem.privacy.gate import Gate
from cavemem.store.model import Cleared, Draft, Visit, clear

MAX_TEXT = 100_000
_ORIGINS = {"prompt": "user", "answer": "agent", "summary": "agent"}


def place_of(event: Event) -> Place:
    """An agent's `cd` does not move its work to another project, but may to another worktree."""
    launched = locate(event.launch_folder or event.cwd)
    if event.launch_folder and event.cwd and event.cwd != event.launch_folder:
        current = locate(event.cwd)
        return current if current.root == launched.root else launched
    return launched


def visit(event: Event, ide: str, place: Place) -> Visit:
    phase = event.kind if event.kind in ("start", "compact", "end") else ""
    cwd = well_formed(event.launch_folder or event.cwd)
    ts = clock.now() if event.ts is None else event.ts
    return Visit(well_formed(event.session)[:200], ide, cwd, place, ts, phase)


def draft(event: Event, seen: Visit, gate: Gate) -> Cleared | None:
    """None if the event leaves no record."""
    if event.tool and not tool_calls.is_ours(event.tool):
        kind, origin = "tool_call", "tool"
        cwd = well_formed(event.cwd) or seen.cwd
        text, fields = tool_calls.describe(event.tool, cwd, seen.place.worktree, gate)
        if event.ts is None and "files" in fields:  # as they are now, so not for past events
            from cavemem.context import staleness

            fields |= staleness.snapshot(
                fields["files"], seen.place.worktree, seen.place.worktree, gate.exclusions
            )
    elif event.kind in _ORIGINS:
        kind, origin, fields = event.kind, _ORIGINS[event.kind], {}
        text = head_and_tail(gate.text(frame.strip(event.text)), MAX_TEXT)
    else:
        return None
    if not text.strip():
        return None
    if event.agent:
        fields["agent"] = event.agent[:80]
    key = event_key(event, seen.session, kind, text)
    return clear(Draft(kind, origin, seen.ts, text, fields, key), gate)


def event_key(event: Event, session: str, kind: str, text: str) -> int | None:
    """One turn's id can cover several prompts or answers; a call's id is its own."""
    return (
        ids.digest(session, kind, event.id, "" if event.tool else text.strip())
        if event.id
        else None
    )
