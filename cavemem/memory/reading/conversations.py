"""A session as a person reads it: what was said, with each tool call taken apart."""

from typing import cast

from cavemem.base.errors import NotFound
from cavemem.base.text import one_line
from cavemem.context import diffs
from cavemem.memory import replies, views
from cavemem.memory.arguments import checked_limit
from cavemem.memory.reading import listings
from cavemem.memory.workspace import Workspace, record_named
from cavemem.store.fields import action_of
from cavemem.store.model import Record
from cavemem.store.steps import Decision, Edit, Plan, Proposal

_PAGE = 100
_TITLE_WIDTH = 300


def page(
    workspace: Workspace,
    session_id: str,
    limit: int | None = None,
    offset: int | None = None,
    around: int | str | None = None,
) -> replies.Conversation:
    """The records from `offset` on, those around one record, or else the last. No others are read."""
    store, session = workspace.store, workspace.session(session_id)
    limit = checked_limit(limit, _PAGE)
    centre = None
    if around is not None:
        centre = record_named(store, around)
        if centre.session != session.id:
            raise NotFound(f"Record {centre.id} is not in that session. Open the record itself.")
        session = store.sessions.by_key(centre.session_key) or session
    ids = store.records.ids_of(session.key)
    if offset is None:
        offset = len(ids) - limit
        if centre:
            offset = min(offset, ids.index(centre.id) - limit // 2)
        offset = max(offset, 0)
    names = store.projects.names()
    described = listings.described(store, session)
    described["project"] = names.get(session.project, "")
    others = [row for row in store.sessions.named(session.id) if row.key != session.key]
    worked_on = dict.fromkeys(one.task for one in store.tasks.in_session(session.key))
    return {
        "session": described,
        "entries": [entry(one) for one in listings.in_order(store, ids[offset : offset + limit])],
        "offset": offset,
        "total": len(ids),
        "also_in": [names[row.project] for row in others if store.reports.size_of(row.key)],
        "tasks": [views.task(task) for task in map(store.tasks.get, worked_on) if task],
    }


def entry(record: Record) -> replies.Entry:
    reply = cast(replies.Entry, views.whole(record))
    if record.kind == "tool_call":
        reply["step"] = _step(record)
    return reply


def _step(record: Record) -> replies.Step:
    first_line, _, rest = record.input.partition("\n")
    step: replies.Step = {
        "action": "edit" if isinstance(record.step, Edit) else action_of(record.step),
        "title": one_line(first_line, _TITLE_WIDTH),
        "outcome": record.outcome or "unknown",
        "input": record.input,
        "output": record.output,
        "diff": [],
    }
    match record.step:
        case Edit():
            step["diff"] = [{"kind": kind, "text": text} for kind, text in diffs.of_edit(record)]
            step["input"] = ""
        case Plan(items) if items:
            done = sum(item.status == "completed" for item in items)
            step["title"] = f"To-do list: {done} of {len(items)} done"
            step["input"] = rest
            if record.step.partial:
                step["title"] = one_line(f"To-do: {rest}", _TITLE_WIDTH)
        case Decision(answers) if answers:
            step["title"] = "Asked the user"
            step["input"] = "\n".join(f"{asked}\n→ {said}" for asked, said in answers)
            step["output"] = ""
        case Proposal(title):
            label = "You approved the plan" if record.outcome == "ok" else "Plan"
            step["title"] = f"{label}: {title.lstrip('# ').removeprefix('Plan: ')}"
        case _ if step["title"] == record.input:
            step["input"] = ""
        case _:
            step["title"] = one_line(record.input, _TITLE_WIDTH)
    return step
