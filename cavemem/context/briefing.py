"""What a new session is told: where the work stands."""

from typing import NamedTuple

from cavemem.base import clock
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.context import frame, handover, standing, story
from cavemem.context.budget import Block, fit
from cavemem.context.frame import Context
from cavemem.context.tokens import estimate
from cavemem.store import sessions
from cavemem.store.database import Database
from cavemem.store.model import Session

ACTIVE_MS = 30 * clock.MINUTE  # a killed IDE sends no end event; silence has to tell
_SESSIONS = 5
_ELSEWHERE = 2


class Reader(NamedTuple):
    """Whom the briefing is for."""

    project: int
    place: Place
    session: str = ""
    before: int = 1 << 62  # its own session counts only if it held work before this time


def build(
    db: Database, reader: Reader, tokens: int, level: str | None, limit: int = _SESSIONS
) -> Context:
    now = clock.now()
    blocks = standing.blocks(db, reader.project, reader.place.worktree)
    handicap = 0.0  # added to each rank, so that later sessions get what the first leaves
    for session in _sessions(db, reader, limit):
        told = story.read(db, session, depth=40 if handicap else 200)
        lines = [
            line._replace(
                bids=tuple((handicap + rank * (1 + handicap), w) for rank, w in line.bids)
            )
            for line in handover.lines(told)
        ]
        blocks.append(Block(_heading(session, reader, now), lines))
        if told.calls or len(told.turns) > 1:
            handicap += 4.2
        else:  # one question and its answer should not crowd out the real work before it
            handicap += 4.2 if handicap else 0.3
    lead = "Times are UTC. cavemem's get_observations opens an #id; its search finds more."
    if reader.session:
        lead += f" This session's id: {one_line(reader.session, 80)}"
    # Its lines are cut short already; losing their articles too would save 2% and read badly.
    level = level and ("full" if level == "ultra" else "lite")
    body, cited = fit(blocks, tokens - estimate(frame.wrap(lead + "\n\n")), level)
    return Context(frame.wrap(f"{lead}\n\n{body}"), tuple(cited)) if body else Context()


def _sessions(db: Database, reader: Reader, limit: int) -> list[Session]:
    """Its own past first, then this worktree's latest, then the latest elsewhere, then older."""
    own = sessions.resumed(db, reader.project, reader.session, reader.before)
    worktree = reader.place.worktree
    here = sessions.with_work(db, reader.project, reader.session, limit, worktree)
    anywhere = sessions.with_work(db, reader.project, reader.session, limit)
    # A session that is dated in the future, by a clock that was wrong, must not lead for ever.
    here.sort(key=lambda session: session.seen_at > clock.now() + clock.DAY)
    elsewhere = [session for session in anywhere if session.worktree != worktree]
    ordered = own + here[:2] + elsewhere[:_ELSEWHERE] + here[2:] + elsewhere[_ELSEWHERE:]
    return ordered[:limit]


def _heading(session: Session, reader: Reader, now: int) -> str:
    parts = [clock.short(session.seen_at), one_line(session.ide, 30)]
    if session.branch:
        parts.append(f"branch {one_line(session.branch, 50)}")
    if session.worktree != reader.place.worktree:
        parts.append(f"in another worktree, {one_line(Place(session.worktree, '').name, 40)}")
    if session.id == reader.session:
        parts.append("this session so far")
    elif session.ended_at is None and abs(now - session.seen_at) < ACTIVE_MS:
        parts.append("may still be running")
    return "## " + ", ".join(parts)
