"""Sessions that are imported after later ones, which may have taken their tasks up."""

from cavemem.store import Store
from cavemem.store.model import Record, Session
from cavemem.work import choosing, phrases


def followers(store: Store, late: list[int]) -> list[Session]:
    """The other sessions whose tasks must be worked out anew, now that these are there. Oldest first."""
    arrived = {one.key: one for one in map(store.sessions.by_key, late) if one}
    found = {}
    for project in {session.project for session in arrived.values()}:
        own = [session for session in arrived.values() if session.project == project]
        since = min(session.started_at for session in own)
        until = max(session.seen_at for session in own) + choosing.OFFERED_FOR_MS
        for task in store.tasks.begun_between(project, since, until):
            opening = store.records.find(task.opening)
            if opening and opening.session_key not in arrived and _may_take_up(opening):
                found[opening.session_key] = store.sessions.by_key(opening.session_key)
    return sorted(filter(None, found.values()), key=lambda session: session.started_at)


def _may_take_up(opening: Record) -> bool:
    if opening.kind != "prompt":
        return opening.draft().is_request
    return phrases.may_continue(opening.text) or phrases.cancellation(opening.text) is not None
