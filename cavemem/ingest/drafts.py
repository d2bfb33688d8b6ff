"""From a validated event to what is stored of it."""

from cavemem.base import clock, frame, ids
from cavemem.base.project import Place, locate
from cavemem.base.text import well_formed
from cavemem.ingest import attachments, own_calls, tool_calls
from cavemem.plugin.events import Event, ToolCall
from cavemem.privacy.gate import Gate
from cavemem.store.fields import clear
from cavemem.store.model import Cleared, Details, Draft, Visit
from cavemem.store.steps import Edit, Read

MAX_TEXT = 100_000
_MAX_SESSION = 200
_MAX_AGENT = 80
_ORIGINS = {"prompt": "user", "answer": "agent", "summary": "agent", "remark": "agent"}
_STOPS = ("usage limit", "interrupted", "error")
_MAX_COUNTER_DIGITS = 3
_PHASES = ("start", "compact", "end")


def place_of(event: Event) -> Place:
    """An agent's `cd` does not move its work to another project, but may to another worktree."""
    launched = locate(event.launch_folder or event.cwd)
    if event.launch_folder and event.cwd and event.cwd != event.launch_folder:
        current = locate(event.cwd)
        if current.root == launched.root:
            return current
    return launched


def visit(event: Event, ide: str, place: Place) -> Visit:
    return Visit(
        session=well_formed(event.session)[:_MAX_SESSION],
        ide=ide,
        cwd=well_formed(event.launch_folder or event.cwd),
        place=place,
        ts=clock.now() if event.ts is None else event.ts,
        phase=event.kind if event.kind in _PHASES else "",
        transcript="" if event.agent else well_formed(event.transcript),
    )


def draft(event: Event, seen: Visit, gate: Gate) -> Cleared | None:
    """Return None if the event leaves no record."""
    call = event.tool and own_calls.without_ours(event.tool)
    if call:
        made = _tool_draft(event, call, seen, gate)
    elif event.kind in _ORIGINS:
        text = frame.strip(event.text)
        if event.kind == "prompt":
            text = attachments.typed_part(text)
        text = gate.shortened(text, MAX_TEXT)
        made = Draft(event.kind, _ORIGINS[event.kind], seen.ts, text)
        if event.kind == "prompt" and event.author not in (None, "user"):
            made = made._replace(kind="notice", origin=event.author)
    elif event.kind == "stop":
        made = Draft("stop", "tool", seen.ts, event.text if event.text in _STOPS else "error")
    elif event.kind == "rewind" and event.since:
        made = Draft(
            "stop", "user", seen.ts, "rewound", Details(rewound_to=clock.clamp(event.since))
        )
    else:
        return None
    if not made.text.strip():
        return None
    details = made.details._replace(agent=event.agent[:_MAX_AGENT], copied=bool(event.copy_of))
    cleared = clear(made._replace(details=details), gate)
    return cleared._replace(event_key=event_key(event, seen.session, cleared))


def earlier_forms(event: Event, seen: Visit, made: Cleared, gate: Gate) -> list[Cleared]:
    """How the event was stored while all that came in the user's turn was taken as their prompt."""
    if not (event.wrapped or made.kind == "notice"):
        return []
    whole = event._replace(author="user", text=event.wrapped or event.text)
    return list(filter(None, [draft(whole, seen, gate)]))


def event_key(event: Event, session: str, made: Draft) -> int | None:
    """A call's id is its own, but one turn's id can cover several prompts or answers."""
    if not event.id or (event.tool and _is_a_counter(event.id)):
        return None
    if event.tool:
        return ids.digest(session, made.kind, event.id, "")
    return ids.digest(session, made.kind, event.id, made.text.strip())


def _is_a_counter(id_: str) -> bool:
    """Some providers number the calls of each reply anew, as in `bash:0` or `call_1`."""
    name = id_.rstrip("0123456789")
    is_short = 0 < len(id_) - len(name) <= _MAX_COUNTER_DIGITS
    return is_short and (name in ("", "call_", "call", "tool_", "tool_call_") or name.endswith(":"))


def _tool_draft(event: Event, given: ToolCall, seen: Visit, gate: Gate) -> Draft:
    worktree = seen.place.worktree
    text, call = tool_calls.describe(given, well_formed(event.cwd) or seen.cwd, worktree, gate)
    details = Details(call)
    if event.ts is None and isinstance(call.step, Edit | Read):  # a past event's files have changed
        from cavemem.context import staleness

        hashes = staleness.hashes(call.step.files, worktree, gate.exclusions)
        details = details._replace(hashes=hashes)
    return Draft("tool_call", "tool", seen.ts, text, details)
