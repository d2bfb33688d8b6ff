"""Checking an event where it enters, so that nothing after this needs to doubt its types.

An adapter may be a stranger's. What it plainly means is accepted, such as None for a text or a
number for an id. Anything else is refused with a message that names the field.
"""

import os
from typing import Any, get_args

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.plugin.authors import with_author
from cavemem.plugin.events import Action, Author, Event, Kind, Outcome, ToolCall, text_of

_MAX_EXIT_CODE = 2**32


class InvalidEvent(CavememError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the adapter gave an invalid event: {problem}")
        self.problem = problem


def live_event(given: object) -> Event:
    """Check an event from a hook. It happened just now, so a time in the future is replaced."""
    event = _event(given)
    if not (event.cwd or event.launch_folder):
        raise InvalidEvent("the payload names no folder")
    now = clock.now()
    if event.ts is not None and not 0 < event.ts < now + clock.DAY:
        return event._replace(ts=now)
    return event


def past_event(given: object) -> Event:
    """Check an event from a transcript, which must say when it happened."""
    event = _event(given)
    if event.ts is None or not 0 <= event.ts <= clock.LAST:
        raise InvalidEvent("its time is missing, or is not in epoch milliseconds")
    return event


def _event(given: object) -> Event:
    if not isinstance(given, Event):
        raise InvalidEvent(f"it is of type {type(given).__name__}, not Event")
    tool = _tool_call(given.tool)
    if tool is None and not _is_one_of(given.kind, Kind):
        raise InvalidEvent(f"its kind {str(given.kind)[:40]!r} is unknown")
    session = _text("session", given.session)
    if not session:
        raise InvalidEvent("the payload names no session")
    if given.author and not _is_one_of(given.author, Author):
        raise InvalidEvent(f"its author {str(given.author)[:40]!r} is unknown")
    checked = given._replace(
        kind="tool" if tool else given.kind,
        session=session,
        cwd=_text("cwd", given.cwd),
        launch_folder=_text("launch_folder", given.launch_folder),
        text=_text("text", given.text),
        tool=tool,
        id=_text("id", given.id),
        agent=_text("agent", given.agent),
        ts=_time(given.ts),
        transcript=_text("transcript", given.transcript),
        branch=_text("branch", given.branch),
        remote=_text("remote", given.remote),
        thread=_text("thread", given.thread),
        since=_time(given.since),
        roots=_folders(given.roots),
        wrapped=_text("wrapped", given.wrapped),
        copy_of=_text("copy_of", given.copy_of),
        former_id=_text("former_id", given.former_id),
    )
    return with_author(checked)


def _tool_call(given: object) -> ToolCall | None:
    if not given:
        return None
    if not isinstance(given, ToolCall):
        raise InvalidEvent(f"its tool is of type {type(given).__name__}, not ToolCall")
    call = given._replace(name=_text("tool.name", given.name), output=text_of(given.output))
    if not _is_one_of(call.action, Action):
        call = call._replace(action="other")
    if not _is_one_of(call.outcome, Outcome):
        call = call._replace(outcome="unknown")
    if type(call.exit_code) is not int or abs(call.exit_code) > _MAX_EXIT_CODE:
        call = call._replace(exit_code=None)
    return call


def _text(field: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if not value:
        return ""
    if type(value) is int or isinstance(value, os.PathLike):
        return str(value)
    raise InvalidEvent(f"its {field} is of type {type(value).__name__}, not text")


def _folders(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple | None):
        raise InvalidEvent(f"its roots are of type {type(value).__name__}, not a tuple")
    return tuple(filter(None, (_text("root", root) for root in value or ())))


def _time(value: Any) -> int | None:
    if value is None:
        return None
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise InvalidEvent("its ts is not a number") from None


def _is_one_of(value: object, literal: Any) -> bool:
    return value in get_args(literal)
