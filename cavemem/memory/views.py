"""Records and sessions as plain data, the same on every front end."""

from typing import Any

from cavemem.base import clock
from cavemem.context.summary import FIVE_PARTS, parse
from cavemem.store.model import Record, Session

Json = dict[str, Any]
_INTERNAL_FIELDS = (
    "output_at",
    "command",
    "action",
    "open",
    "hashes",
    "derived",
    "by",
    "error",
    "raw",
)


def handle(record: int) -> str:
    return f"mem_{record}"


def standing(record: Record) -> Json:
    """Only what a reader must not miss."""
    marks: Json = {} if record.status == "confirmed" else {"status": record.status}
    marks |= {"author": record.fields["author"]} if "author" in record.fields else {}
    return marks | ({"superseded_by": record.superseded_by} if record.superseded_by else {})


def brief(record: Record) -> Json:
    return {"id": record.id, "kind": record.kind, "ts": clock.iso(record.ts), **standing(record)}


def whole(record: Record) -> Json:
    fields = {key: value for key, value in record.fields.items() if key not in _INTERNAL_FIELDS}
    known = {"ide": record.ide, "topic": record.topic, "fields": fields}
    return {
        **brief(record),
        "uuid": record.uuid,
        "session_id": record.session,
        "content": record.text,
        **{key: value for key, value in known.items() if value},
    }


def session(found: Session) -> Json:
    return {
        "id": found.id,
        "ide": found.ide,
        "cwd": found.cwd,
        "started_at": clock.iso(found.started_at),
        "ended_at": None if found.ended_at is None else clock.iso(found.ended_at),
        **({"branch": found.branch} if found.branch else {}),
    }


def summary(record: Record) -> Json:
    lists = {"key_files": record.fields.get("files"), "tags": record.fields.get("tags")}
    return {
        "id": handle(record.id),
        "session_id": record.session,
        **dict.fromkeys(FIVE_PARTS, ""),
        **parse(record.text),
        **{name: items for name, items in lists.items() if items},
    }
