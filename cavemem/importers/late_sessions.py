"""Sessions that are imported after later ones, which may have taken their tasks up."""

from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.work import choosing, phrases, tasks


def reconsider_followers(store: Store, late: list[int]) -> None:
    """Inside a transaction: work out again what the later sessions went on with."""
    arrived = {one.key: one for one in map(store.sessions.by_key, late) if one}
    guessed: set[int] = set()
    alone: set[int | None] = set()
    for project in {session.project for session in arrived.values()}:
        own = [session for session in arrived.values() if session.project == project]
        since = min(session.started_at for session in own)
        until = max(session.seen_at for session in own) + choosing.OFFERED_FOR_MS
        guessed.update(store.states.with_guessed_links(project, since, until))
        openings = store.tasks.first_records(project, since, until)
        alone.update(one.session_key for one in store.records.by_ids(openings) if _may_take_up(one))
    followers = filter(None, map(store.sessions.by_key, (guessed | alone) - arrived.keys()))
    ordered = sorted(followers, key=lambda session: session.started_at)
    for session in ordered:
        store.states.drop(session.key)
        if session.key in guessed:  # else the task that it took would still seem to be its own
            store.states.link(session.key, None)
            store.tasks.remove(session.key)
    if ordered:
        tasks.update_all(store)


def _may_take_up(opening: Record) -> bool:
    if opening.kind != "prompt":
        return opening.draft().is_request
    return phrases.may_continue(opening.text) or phrases.cancellation(opening.text) is not None
