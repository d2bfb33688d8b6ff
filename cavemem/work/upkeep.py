"""Keeping the stored tasks in step with the records.

Storing a record only marks its session. Its tasks catch up when a turn ends, now and then during a
long one, and when they are needed. So a capture hook does no more work.
"""

from collections import Counter
from functools import partial
from math import log, sqrt

from cavemem.rules.saving import save_rules
from cavemem.store import Store
from cavemem.store.model import TASK_CHANGE, Record, Session
from cavemem.store.profiles import MAX_WEIGHT, PastTask, Profile
from cavemem.store.states import Progress
from cavemem.store.tasks import Status, Stretch, Task
from cavemem.work import changes, choosing, facts, phrases
from cavemem.work.choosing import Reader
from cavemem.work.dividing import LOOKED_BACK, Divider, Part
from cavemem.work.view import work_of

_HOOK_LAG_MS = 500  # between a prompt's time in a transcript and its hook's
_MAX_CHAIN = 50
_EVERY = -1
_PROFILED = 60  # of a session's last stretches
_TERMS, _TASK_TERMS = 300, 60
_STATUSES: dict[str, Status] = {
    "unfinished": "unfinished",
    "waiting": "waiting",
    "finished": "finished",
    "closed": "closed",
}


def update(store: Store, session: Session, depth: int = 0) -> None:
    """Inside a transaction: take the session's new records into its tasks."""
    earlier = store.sessions.by_key(store.states.predecessor(session.key))
    if earlier and depth < _MAX_CHAIN and store.states.lags(earlier.key):
        update(store, earlier, depth + 1)
    progress = store.states.get(session.key)
    is_usable = progress and progress.version == facts.VERSION
    if not (progress and is_usable and _divide(store, session, progress)):
        _divide(store, session, None)


def _divide(store: Store, session: Session, progress: Progress | None) -> bool:
    """Go on from `progress`, or begin anew. Returns False if a record that came late needs that."""
    old = store.tasks.in_session(session.key, LOOKED_BACK + 1 if progress else _EVERY)
    divider = Divider(store, session, old if progress else [], partial(_taken_up, store, session))
    _, last_id, last_ts = progress or (0, 0, 0)
    rewinds = [
        one for one in store.records.latest(session.key, "stop", _EVERY) if one.details.rewound_to
    ]
    if progress and any(rewind.id > last_id for rewind in rewinds):
        return False
    decided, is_news = [], not progress
    for record in store.states.records_after(session.key, last_id):
        last_id = max(last_id, record.id)
        if record.kind == TASK_CHANGE:
            decided.append(changes.of_record(record))
        if any(_is_taken_back(record, rewind) for rewind in rewinds):
            continue
        if record.ts >= last_ts or not divider.parts or record.kind == TASK_CHANGE:
            divider.take(record)
        elif not divider.take_late(record):
            return False
        last_ts = max(last_ts, record.ts if record.kind != TASK_CHANGE else 0)
        is_news = is_news or record.kind != "tool_call" or not record.only_looks
        save_rules(store, record)
    divider.finish()
    _number_tasks(store, session, divider.parts, old)
    store.tasks.replace_last(
        session.key, len(old), [part.stored(session.key) for part in divider.parts]
    )
    store.states.put(session.key, Progress(facts.VERSION, last_id, last_ts))
    unchanged = (
        {one.task for one in old[:-3]} - {one.task for one in old[-3:]} if progress else set()
    )
    affected = ({one.task for one in old} | {part.task for part in divider.parts}) - unchanged
    affected |= {part.task for part in divider.parts[-1:]}
    for id_ in sorted(affected | {changes.task_of(store, change) for change in decided} - {0}):
        _describe(store, id_)
    if is_news:
        _save_profile(store, session)
    return True


def _is_taken_back(record: Record, rewind: Record) -> bool:
    lag = _HOOK_LAG_MS if record.kind == "prompt" else 0
    return rewind.details.rewound_to - lag <= record.ts < rewind.ts - lag


def _taken_up(store: Store, session: Session, request: Record, is_first: bool) -> int:
    """The answer is stored, as a link to the other session or as a record, and is not guessed again."""
    for change in changes.in_session(store, session.key):
        if change.action == "take" and change.record.ts == request.ts:
            return changes.task_of(store, change)
    linked = store.states.predecessor(session.key) if is_first else None
    if linked:
        task = store.tasks.at(linked, request.ts)
        is_plain = request.kind != "prompt" or phrases.may_continue(request.text)
        is_plain = is_plain or phrases.cancellation(request.text) is not None
        # A fork may go on to something else.
        return task.id if task and (is_plain or task.status == "unfinished") else 0
    place = (session.project, session.worktree, session.branch)
    task = choosing.meant_by(
        store, Reader(*place, session.id, request.ts, session.machine), request
    )
    if task is None or task.session.key == session.key:
        return 0
    if is_first and store.tasks.at(task.session.key, request.ts) == task:
        store.states.link(session.key, task.session.key, is_guessed=True)
        drop_withheld_summaries(store, session.key)
    else:
        changes.save(store, task, "take", "", "agent", session.key, request.ts)
    return task.id


def _number_tasks(store: Store, session: Session, parts: list[Part], old: list[Stretch]) -> None:
    """A task keeps the id that it had, even if its first record is gone."""
    taken = {part.task for part in parts}
    firsts = {one.task: one for one in reversed(old)}
    free = [
        one
        for one in firsts.values()
        if one.task not in taken and store.tasks.stretches(one.task)[0] == one
    ]
    openers = {part.task: part for part in reversed(parts) if part.task < 0}
    keys = {part.key for part in openers.values()}
    by_key = {one.key: one.task for one in free}
    free = [one for one in free if one.key not in keys]
    ids = {}
    for number, part in sorted(openers.items(), reverse=True):
        same = (
            changes.overlapping(free, part.since, part.until)[:1] if part.key not in by_key else []
        )
        free = [one for one in free if one not in same]
        ids[number] = by_key.get(part.key) or (
            same[0].task if same else store.tasks.create(part.key)
        )
    for part in parts:
        part.task = ids.get(part.task, part.task)


def _describe(store: Store, id_: int) -> None:
    """Fill in a task's row. What was decided about it outranks what its records suggest."""
    stretches = store.tasks.stretches(id_)
    if not stretches:
        store.tasks.delete(id_)
        return
    work, last = work_of(stretches), max(stretches, key=lambda one: one.until)
    session = store.sessions.by_key(last.session)
    assert session
    status, touched_at = work.status, last.until
    if status == "waiting" and store.tasks.in_session(session.key, 1)[0].task != id_:
        status = "finished"  # the user has passed over its question
    opening = store.records.find(work.opening or work.first_step or work.summary)
    title = _title(opening)
    keys = dict.fromkeys(one.session for one in stretches)
    decided = [
        one
        for key in keys
        for one in changes.in_session(store, key)
        if one.action in ("title", "status")
    ]
    decided = [one for one in decided if changes.task_of(store, one) == id_]
    # The user's word comes last, and so prevails.
    for action, value, record in sorted(
        decided, key=lambda one: (one.record.origin == "user", one.record.ts)
    ):
        if action == "title":
            title = value
        elif record.ts >= work.asked_at and value in _STATUSES:  # or a request has reopened it
            status = _STATUSES[value]
            touched_at = max(touched_at, record.ts if status == "unfinished" else 0)
    has_work = work.is_more_than_a_question or touched_at > last.until
    times = (stretches[0].since, last.until, touched_at)
    store.tasks.put(
        Task(id_, 0, opening.id if opening else 0, title, status, has_work, *times, session)
    )


def _title(opening: Record | None) -> str:
    if opening is None:
        return ""
    if opening.is_shared_task:
        return phrases.title(str(opening.details.attributes.get("title", "")))
    text = opening.details.parts.get("summary") or opening.input
    return phrases.title("A subagent's work: " * bool(opening.details.agent) + text)


def _save_profile(store: Store, session: Session) -> None:
    """The words by which later requests find the session's tasks."""
    by_task: dict[int, Counter[int]] = {}
    edited = set()
    for part in map(Part, store.tasks.in_session(session.key, _PROFILED)):
        by_task.setdefault(part.task, Counter()).update(part.terms)
        edited |= {part.task} if part.work.changed else set()
    whole: Counter[int] = Counter()
    for terms in by_task.values():
        whole.update(terms)
    weights = {term: 1 + log(count) for term, count in whole.most_common(_TERMS)}
    if not weights:
        store.profiles.drop(session.key)
        return
    size = sum(weight**2 for weight in weights.values())
    scaled = {term: round(weight * MAX_WEIGHT / sqrt(size)) for term, weight in weights.items()}
    listed = [
        PastTask(
            id_,
            id_ in edited,
            [term for term, _ in terms.most_common(_TASK_TERMS * (len(by_task) > 1))],
        )
        for id_, terms in by_task.items()
    ]
    store.profiles.put(session.project, Profile(session.key, size, bool(edited)), scaled, listed)


def drop_withheld_summaries(store: Store, session: int) -> None:
    """Inside a transaction, once it is known which session this one continues."""
    for record in store.records.latest(session, "summary", _EVERY):
        if record.draft().is_an_ides_summary and store.intake.withholds_summary(session, record.ts):
            store.erasure.forget(record)
