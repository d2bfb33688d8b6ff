"""Turning stored records and sessions into replies."""

from collections.abc import Mapping

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.learning import lessons
from cavemem.memory import replies
from cavemem.store import Store, fields
from cavemem.store.model import AGENT_NOTE, CAPTURED, CARD, GLOBAL, Record, Session
from cavemem.store.tasks import Task

_PREVIEW_WIDTH = 80


def handle(record: int) -> str:
    return f"mem_{record}"


def mark(reply: replies.Marks, record: Record) -> None:
    """Add what a reader of the record must not miss."""
    if record.status != "confirmed":
        reply["status"] = record.status
    if record.details.author:
        reply["author"] = record.details.author
    if record.superseded_by:
        reply["superseded_by"] = record.superseded_by


def preview(record: Record) -> replies.Preview:
    reply: replies.Preview = {
        "id": record.id,
        "kind": record.kind,
        "ts": clock.iso(record.ts),
        "preview": one_line(record.text, _PREVIEW_WIDTH),
    }
    mark(reply, record)
    return reply


def whole(record: Record) -> replies.Record:
    reply: replies.Record = {
        "id": record.id,
        "kind": record.kind,
        "ts": clock.iso(record.ts),
        "uuid": record.uuid,
        "session_id": record.session,
        "content": record.text,
    }
    mark(reply, record)
    if record.ide:
        reply["ide"] = record.ide
    if record.kind not in CAPTURED:
        reply["origin"] = record.origin
    if record.project == GLOBAL:
        reply["everywhere"] = True
    if record.topic:
        reply["topic"] = record.topic
    if record.details.seen:
        reply["sessions"] = record.details.seen
    if record.kind == AGENT_NOTE:
        reply["ide"] = record.source
    shown = {} if record.kind == CARD else fields.public(record.details)
    if shown:
        reply["fields"] = shown
    return reply


def quotes(store: Store, lesson: Record) -> list[replies.Message]:
    return [
        {"id": one.record.id, "session_id": one.record.session or "", "text": one.text}
        for one in lessons.grounds(store, lesson)
    ]


def task(found: Task) -> replies.NamedTask:
    return {"id": found.name, "title": found.title, "status": found.status}


def session(found: Session) -> replies.Session:
    reply: replies.Session = {
        "id": found.id,
        "ide": found.ide,
        "cwd": found.cwd,
        "started_at": clock.iso(found.started_at),
        "ended_at": None,
    }
    if found.ended_at is not None:
        reply["ended_at"] = clock.iso(found.ended_at)
    if found.branch:
        reply["branch"] = found.branch
    if found.elsewhere and found.is_a_colleagues:
        reply["author"] = found.elsewhere.name
    elif found.elsewhere:
        reply["machine"] = found.elsewhere.name
    return reply


def summary(session_id: str | None, parts: Mapping[str, str]) -> replies.Summary:
    reply: replies.Summary = {
        "session_id": session_id,
        "request": parts.get("request", ""),
        "investigated": parts.get("investigated", ""),
        "learned": parts.get("learned", ""),
        "completed": parts.get("completed", ""),
        "next_steps": parts.get("next_steps", ""),
    }
    if "summary" in parts:
        reply["summary"] = parts["summary"]
    if "work_in_progress" in parts:
        reply["work_in_progress"] = parts["work_in_progress"]
    return reply


def stored_summary(record: Record) -> replies.Summary:
    reply: replies.Summary = {"id": handle(record.id), **summary(record.session, record.parts)}
    if record.details.files:
        reply["key_files"] = list(record.details.files)
    if record.details.attributes.get("tags"):
        reply["tags"] = record.details.attributes["tags"]
    return reply
