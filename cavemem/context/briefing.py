"""What a new session is told about the state of the work."""

from cavemem.base import clock, frame
from cavemem.base.light_typing import NamedTuple
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.context import knowledge, session_lines, story
from cavemem.context.budget import Bid, Block, Context, Line, fit
from cavemem.context.tokens import estimate
from cavemem.store import Store
from cavemem.store.model import Session

ACTIVE_MS = 30 * clock.MINUTE  # a killed IDE sends no end event, so silence has to tell
SESSIONS = 5
_LEADING = 2  # sessions of this worktree, and then of others, that come before the older ones
_FIRST_DEPTH = 200  # tool calls that are read of the first session
_LATER_DEPTH = 40
# Added to the ranks of every later session, which so gets the room that the earlier ones leave.
_AFTER_WORK = 4.2
_AFTER_A_QUESTION = 0.3  # one question and its answer should not crowd out the work before it


class Reader(NamedTuple):
    """Whom the briefing is for."""

    project: int
    place: Place
    session: str = ""
    before: int = clock.LAST  # its own session counts only if it did work before this time


def build(
    store: Store, reader: Reader, tokens: int, level: str | None, limit: int = SESSIONS
) -> Context:
    blocks = [knowledge.block(store, reader.project, reader.place.worktree)]
    handicap = 0.0
    for session in _sessions(store, reader, limit):
        told = story.read(store, session, _LATER_DEPTH if handicap else _FIRST_DEPTH)
        lines = [_held_back(line, handicap) for line in session_lines.lines(told)]
        blocks.append(Block(_heading(session, reader), lines))
        if handicap or told.calls or len(told.turns) > 1:
            handicap += _AFTER_WORK
        else:
            handicap += _AFTER_A_QUESTION
    lead = "Times are UTC. cavemem's get_observations opens an #id; its search finds more."
    if reader.session:
        lead += f" This session's id: {one_line(reader.session, 80)}"
    body, cited = fit(blocks, tokens - estimate(frame.wrap(lead + "\n\n")), _gentler(level))
    if not body:
        return Context()
    return Context(frame.wrap(f"{lead}\n\n{body}"), tuple(cited))


def _gentler(level: str | None) -> str | None:
    """The lines are cut short already; dropping their articles too would save 2% and read badly."""
    if level is None:
        return None
    if level == "ultra":
        return "full"
    return "lite"


def _held_back(line: Line, handicap: float) -> Line:
    bids = tuple(Bid(handicap + rank * (1 + handicap), width) for rank, width in line.bids)
    return line._replace(bids=bids)


def _sessions(store: Store, reader: Reader, limit: int) -> list[Session]:
    """Its own past first, then this worktree's latest, then the latest elsewhere, then older."""
    sessions, worktree = store.sessions, reader.place.worktree
    own = sessions.resumed(reader.project, reader.session, reader.before)
    here = sessions.with_work(reader.project, limit, apart_from=reader.session, worktree=worktree)
    # A session that is dated in the future, by a clock that was wrong, must not lead for ever.
    here.sort(key=lambda session: session.seen_at > clock.now() + clock.DAY)
    anywhere = sessions.with_work(reader.project, limit, apart_from=reader.session)
    elsewhere = [session for session in anywhere if session.worktree != worktree]
    ordered = own + here[:_LEADING] + elsewhere[:_LEADING] + here[_LEADING:] + elsewhere[_LEADING:]
    return ordered[:limit]


def _heading(session: Session, reader: Reader) -> str:
    parts = [clock.short(session.seen_at), one_line(session.ide, 30)]
    if session.branch:
        parts.append(f"branch {one_line(session.branch, 50)}")
    if session.worktree != reader.place.worktree:
        parts.append(f"in another worktree, {one_line(Place(session.worktree, '').name, 40)}")
    if session.id == reader.session:
        parts.append("this session so far")
    elif session.ended_at is None and abs(clock.now() - session.seen_at) < ACTIVE_MS:
        parts.append("may still be running")
    return "## " + ", ".join(parts)
