"""Where events wait while the store cannot take them: one file each, already redacted."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from cavemem.base import clock, files
from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.store import fields
from cavemem.store.model import Cleared, Visit

FORMAT = 3
MAX_EVENTS = 100_000
DAMAGED = ".damaged"
# Format 1 ignores its files' format number. A server of that version which is still running would
# set our files aside as damaged, so they have a suffix that it does not look for.
_SUFFIX = ".event"
_FORMAT_1_SUFFIX = ".json"
_FORMAT_1_VISIT = ("session", "ide", "cwd", "place", "ts", "phase")
_FORMAT_1_DRAFT = ("kind", "origin", "ts", "text", "fields", "event_key", "uuid", "status", "topic")
_LOSS_SUFFIX = ".lost"
_MAX_LOSS_MARKS = 100
_MAX_INTEGER = 2**63


def put(home: Home, visit: Visit, draft: Cleared | None) -> None:
    """Add an event. If even that fails, leave a mark for doctor and raise."""
    try:
        if len(files.names_in(home.spool)) >= MAX_EVENTS:
            raise CavememError(
                f"the spool is full, with {MAX_EVENTS:,} events; run `cavemem doctor`"
            )
        name = f"{time.time_ns():020d}-{os.urandom(4).hex()}{_SUFFIX}"
        files.write_private(os.path.join(home.spool, name), _encode(visit, draft))
    except (OSError, CavememError):
        _mark_loss(home)
        raise


def waiting(home: Home) -> list[str]:
    """The files of the waiting events, oldest first."""
    return waiting_in(home.spool)


def waiting_in(folder: str) -> list[str]:
    return _ending_in(folder, _SUFFIX, _FORMAT_1_SUFFIX)


def damaged(home: Home) -> list[str]:
    return _ending_in(home.spool, DAMAGED)


def unfinished(home: Home) -> list[str]:
    """The files that a killed hook was still writing."""
    return _ending_in(home.spool, ".tmp")


def loss_marks(home: Home) -> list[str]:
    """One empty file for each event that could not be saved anywhere."""
    return _ending_in(home.folder, _LOSS_SUFFIX)


def read(path: str) -> tuple[Visit, Cleared | None] | None:
    """Return the file's event. A file of a newer format is left alone; a broken one is set aside."""
    try:
        document = json.loads(files.read(path))
        if document["format"] > FORMAT:
            return None
        if document["format"] == 1:
            document = _from_format_1(document)
        return _visit(document["visit"]), _draft(document["draft"])
    except (FileNotFoundError, PermissionError):  # another process was first, or has it open
        return None
    except (ValueError, TypeError, KeyError):
        with suppress(FileNotFoundError, PermissionError):
            files.replace(path, path + DAMAGED)
        return None


def _encode(visit: Visit, draft: Cleared | None) -> bytes:
    document: dict[str, Any] = {"format": FORMAT, "visit": visit._asdict(), "draft": None}
    if draft:
        document["draft"] = draft._asdict() | {"details": fields.encode(draft.details)}
    return json.dumps(document).encode()


def _from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    from cavemem.store import format1

    visit = dict(zip(_FORMAT_1_VISIT, document["visit"], strict=True))
    if not document["draft"]:
        return {"visit": visit, "draft": None}
    draft: dict[str, Any] = dict(zip(_FORMAT_1_DRAFT, document["draft"], strict=True))
    _require(str, draft["text"])
    draft["details"] = format1.converted(draft["kind"], draft["text"], dict(draft.pop("fields")))
    return {"visit": visit, "draft": draft}


def _visit(stored: dict[str, Any]) -> Visit:
    visit = Visit(**stored)
    place = Place(*visit.place)
    _require(str, visit.session, visit.ide, visit.cwd, visit.phase, visit.transcript)
    _require(str, place.root, place.worktree, place.branch, place.remote, place.address)
    _require(int, place.born, visit.missed_briefing)
    return visit._replace(place=place, ts=clock.clamp(int(visit.ts)))


def _draft(stored: dict[str, Any] | None) -> Cleared | None:
    if stored is None:
        return None
    draft = Cleared(**stored)
    _require(str, draft.kind, draft.origin, draft.text, draft.uuid, draft.status, draft.topic or "")
    _require(int, draft.event_key or 0, draft.revised_at)
    details = fields.decode(dict(stored["details"]))
    return draft._replace(details=details, ts=clock.clamp(int(draft.ts)))


def _require(kind: type, *values: object) -> None:
    """An event that failed to be stored would hold up every event behind it."""
    for value in values:
        if not isinstance(value, kind):
            raise TypeError(f"expected {kind.__name__}")
        if isinstance(value, str):
            value.encode()
        if isinstance(value, int) and abs(value) >= _MAX_INTEGER:
            raise ValueError("the number is too large")


def _mark_loss(home: Home) -> None:
    """An empty file needs no free block, so doctor learns of the loss even when the disk is full."""
    if len(loss_marks(home)) < _MAX_LOSS_MARKS:
        with suppress(OSError):
            mark = home.path(os.urandom(4).hex() + _LOSS_SUFFIX)
            os.close(files.private_opener(mark, os.O_CREAT))


def _ending_in(folder: str, *suffixes: str) -> list[str]:
    names = files.names_in(folder)
    return [os.path.join(folder, name) for name in names if name.endswith(suffixes)]
