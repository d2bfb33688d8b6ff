"""Keeping the stored states in step with the records.

Storing a record only marks its session. The state advances when a turn ends, or when it is needed,
so that a capture hook does no more work, and remarks that come late from a transcript are in order.
"""

from collections.abc import Callable

from cavemem.base import clock
from cavemem.base.ids import digest, slug, uuid7
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Details, Draft, Record, Session
from cavemem.store.states import Stored
from cavemem.work import profiles, rules, state
from cavemem.work.advance import advance
from cavemem.work.state import Work

_HOOK_LAG_MS = 500  # between a prompt's time in a transcript and its hook's
_MAX_CHAIN = 50
_MAX_RULES = 200
_EVERY = -1

# The session whose task a session's first request goes on with, if any.
Continued = Callable[[Store, Session, Record], Session | None]


def update(store: Store, session: Session, continued: Continued) -> Work:
    """Inside a transaction: advance the session's state by its new records, and store it."""
    stored = store.states.get(session.key)
    if stored and stored.version != state.VERSION:
        stored = None
    records = store.states.records_after(session.key, stored.last_id if stored else 0)
    if stored and any(r.ts < stored.last_ts or r.details.rewound_to for r in records):
        stored, records = None, store.states.records_after(session.key, 0)
    last_id = max([stored.last_id if stored else 0, *(record.id for record in records)])
    last_ts = max([stored.last_ts if stored else 0, *(record.ts for record in records)])
    records = _without_rewound(records)
    work = state.loads(stored.state) if stored else Work(sessions=(session.id,))
    is_whole = stored is None
    if not work.opening and _link(store, session, records, continued):
        records = _without_rewound(store.states.records_after(session.key, 0))
        work, is_whole = _inherited(store, session), True
    edits = work.edits
    for record in records:
        work = advance(work, record, session.worktree)
        _save_rules(store, record)
    store.states.put(
        session.key,
        Stored(state.VERSION, last_id, last_ts, state.dumps(work)),
        work.status,
        work.is_substantial,
        has_edits=bool(work.changed),
    )
    is_news = work.edits > edits or any(record.kind != "tool_call" for record in records)
    if work.opening and (is_whole or is_news):
        if not is_whole:
            records = _said_and_changed(store, session, work)
        profiles.save(store, session, work, records)
    return work


def _said_and_changed(store: Store, session: Session, work: Work) -> list[Record]:
    """The session's records without most tool calls, which would be slow to read again."""
    calls = [change.record for change in work.changed.values()]
    return _without_rewound(store.states.said_with(session.key, calls))


def replayed(store: Store, session: Session) -> Work:
    """Work the state out from the records, without storing anything."""
    work = _inherited(store, session)
    for record in _without_rewound(store.states.records_after(session.key, 0)):
        work = advance(work, record, session.worktree)
    return work


def _without_rewound(records: list[Record]) -> list[Record]:
    for rewind in [record for record in records if record.details.rewound_to]:
        kept = []
        for record in records:
            lag = _HOOK_LAG_MS if record.kind == "prompt" else 0
            if not rewind.details.rewound_to - lag <= record.ts < rewind.ts - lag:
                kept.append(record)
        records = kept
    return records


def _link(store: Store, session: Session, records: list[Record], continued: Continued) -> bool:
    """Note which session this one continues, if its first request says so."""
    if store.states.predecessor(session.key):
        return True
    first = next((record for record in records if record.draft().is_request), None)
    earlier = first and continued(store, session, first)
    if earlier:
        store.states.link(session.key, earlier.key)
        drop_withheld_summaries(store, session.key)
    return earlier is not None


def drop_withheld_summaries(store: Store, session: int) -> None:
    """Inside a transaction, once it is known which session this one continues."""
    for record in store.records.latest(session, "summary", _EVERY):
        if record.draft().is_an_ides_summary and store.intake.withholds_summary(session, record.ts):
            store.erasure.forget(record)


def _inherited(store: Store, session: Session) -> Work:
    """The state of the earlier sessions, as it was when this one took over."""
    chain = [session]
    while len(chain) < _MAX_CHAIN:
        earlier = store.sessions.by_key(store.states.predecessor(chain[0].key))
        if earlier is None or earlier.key in [later.key for later in chain]:
            break
        chain.insert(0, earlier)
    work = Work()
    for earlier, later in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        work = work._replace(sessions=(*work.sessions, earlier.id))
        takeover = store.records.earliest(later.key, "prompt")
        for record in _without_rewound(store.states.records_after(earlier.key, 0)):
            if record.ts <= (takeover.ts if takeover else clock.LAST):
                work = advance(work, record, earlier.worktree)
    return work._replace(sessions=(*work.sessions, session.id))


def _save_rules(store: Store, record: Record) -> None:
    typed = ""
    if record.kind == "prompt":
        typed = record.text
    elif record.outcome == "declined":
        typed = record.output
    if record.details.agent or record.origin == "team":
        return
    for sentence in rules.lasting(typed):
        key = digest("rule", record.uuid, sentence)
        if store.records.by_event(key):
            continue
        current = store.knowledge.current(record.project, ["rule"], _MAX_RULES)
        if any(rule.text.casefold() == sentence.casefold() for rule in current):
            store.tombstones.add([key])  # or it would return once the first is forgotten
            continue
        # It is raw, so the sharing setting leaves it alone, as it does prompts.
        # Each machine that has the prompt draws the same rule, so it must give it the same UUID.
        uuid = uuid7(record.ts, noise=slug(record.uuid, sentence) + slug(sentence, record.uuid))
        draft = Draft("rule", "user", record.ts, sentence, Details(raw=True), key, uuid)
        added = store.intake.add(record.project, record.session_key, clear(draft, store.gate))
        if added:
            settle_rule(store, added)


def settle_rule(store: Store, id_: int) -> None:
    """Inside a transaction: of two rules that contradict each other, the later applies."""
    new = store.records.find(id_)
    if new is None or not new.is_current:
        return
    for rule in store.knowledge.current(new.project, ["rule"], _MAX_RULES):
        if rule.id == id_ or not rules.contradicts(new.text, rule.text):
            continue
        if rule.ts <= new.ts:
            store.records.supersede(rule.id, id_)
        else:
            store.records.supersede(id_, rule.id)
