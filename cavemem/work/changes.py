"""What the user or an agent decides about a task. Each decision is a record, and travels as one."""

from typing import Literal, NamedTuple

from cavemem.base import clock
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import TASK_CHANGE, Details, Draft, Record
from cavemem.store.tasks import Stretch, Task

# `take` joins a session to the task, and `ask` does once the session works on it.
Action = Literal["status", "title", "take", "ask"]
_EVERY = -1
_LABELS = {
    "status": "Marked a task as ",
    "title": "Renamed a task: ",
    "take": "Took up a task",
    "ask": "Asked for a task",
}


class Change(NamedTuple):
    action: str
    value: str
    record: Record


def save(
    store: Store, task: Task, action: Action, value: str, origin: str, session: int = 0, ts: int = 0
) -> None:
    """Inside a transaction. It belongs to the task's first session, unless another takes the task."""
    first = store.tasks.stretches(task.id)[0]
    opened_in = store.sessions.by_key(first.session)
    assert opened_in
    # Ids differ between machines. The times find the task even if its first record is forgotten.
    about = {
        "change": action,
        "key": f"{first.key:x}",
        "in": opened_in.id,
        "during": [first.since, first.until],
    }
    latest = [one.record.ts + 1 for one in in_session(store, first.session)[-1:]]
    when = ts or max([clock.now(), *latest])
    draft = Draft(TASK_CHANGE, origin, when, _LABELS[action] + value, Details(attributes=about))
    owner = store.sessions.by_key(session) or opened_in
    store.intake.add(owner.project, owner.key, clear(draft, store.gate))


def in_session(store: Store, session: int) -> list[Change]:
    """Oldest first, in the same order on every machine."""
    records = store.records.latest(session, TASK_CHANGE, _EVERY)
    return list(map(of_record, sorted(records, key=lambda record: (record.ts, record.uuid))))


def of_record(record: Record) -> Change:
    action = str(record.details.attributes.get("change"))
    return Change(action, record.text.removeprefix(_LABELS.get(action, "")), record)


def task_of(store: Store, change: Change) -> int:
    """The id of the task that it is about, or 0 if that is gone."""
    match change.record.details.attributes:
        case {"key": str(key), "in": str(name), "during": [int(since), int(until)]}:
            stretches = [
                one for row in store.sessions.named(name) for one in store.tasks.in_session(row.key)
            ]
            own = [
                one for one in stretches if one.session == change.record.session_key
            ] or stretches
            found = [one for one in own if f"{one.key:x}" == key] or overlapping(own, since, until)
            return found[0].task if found else 0
    return 0


def overlapping(stretches: list[Stretch], since: int, until: int) -> list[Stretch]:
    return [one for one in stretches if one.since <= until and since <= one.until]
