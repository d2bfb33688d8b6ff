"""What a new session is told about the state of the work."""

from typing import NamedTuple

from cavemem.base import frame
from cavemem.base.project import Place, locate
from cavemem.base.text import one_line
from cavemem.context import doubts, knowledge, session_lines, terse, work_lines
from cavemem.context.budget import Bid, Block, Context, Line, fit
from cavemem.context.tokens import estimate
from cavemem.store import Store
from cavemem.store.model import Session
from cavemem.work import tasks
from cavemem.work.tasks import Reader, Task

SESSIONS = 5
_LEADING = 2  # sessions of this worktree, and then of others, that come before the older ones
# Added to the ranks of every later session, which so gets the room that the earlier ones leave.
_AFTER_WORK = 4.2
_AFTER_A_QUESTION = 0.3  # one question and its answer should not crowd out the work before it
_INTRODUCTION = "Times are local. cavemem's get_observations opens an #id; its search finds more."


class Budget(NamedTuple):
    """In tokens."""

    briefing: int
    handoff: int = 0  # none means that the leading task gets only a few lines
    total: int = 1 << 30  # what the IDE accepts
    sessions: int = SESSIONS


def build(store: Store, reader: Reader, lead: Task | None, budget: Budget) -> Context:
    """The leading task, the knowledge that applies, and the other recent sessions."""
    introduction = _INTRODUCTION
    if reader.session:
        introduction += f" This session's id: {one_line(reader.session, 80)}"
    doubt = _doubt(store, reader)
    introduction += f"\n{doubt}" if doubt else ""
    overhead = estimate(frame.wrap(introduction + "\n\n\n\n"))
    blocks = knowledge.blocks(store, reader)
    first = ""
    cited: list[int] = []
    room = min(budget.briefing, budget.total) - overhead
    if lead and budget.handoff:
        reserved = min(room, sum(line.least_cost() for block in blocks for line in block.lines))
        first, cited = _handoff(
            store, reader, lead, min(budget.handoff, budget.total - overhead - reserved)
        )
        room = min(room, budget.total - overhead - estimate(first))
    elif lead:
        blocks.insert(0, _task_in_brief(store, reader, lead))
    blocks += _session_blocks(store, reader, lead, budget.sessions - bool(lead))
    body, more = fit(blocks, room, _gentler(terse.intensity(store.home.settings)))
    if not (first or body or doubt):
        return Context()
    text = "\n\n".join(filter(None, [introduction, first, body]))
    return Context(frame.wrap(text), (*cited, *more))


def _doubt(store: Store, reader: Reader) -> str:
    """Only a project's first sessions are told. Doctor goes on saying it."""
    if len(store.sessions.with_work(reader.project, SESSIONS)) >= SESSIONS:
        return ""
    return doubts.about(store, locate(reader.worktree))


def handoff_alone(store: Store, reader: Reader, task: Task, tokens: int) -> Context:
    text, cited = _handoff(store, reader, task, tokens - estimate(frame.wrap("\n")))
    return Context(frame.wrap(f"\n{text}"), tuple(cited))


def _handoff(store: Store, reader: Reader, task: Task, tokens: int) -> tuple[str, list[int]]:
    from cavemem.context import disk, handoff  # most sessions start without one

    checkout = disk.Disk(store, task, reader)
    return handoff.build(store, task, checkout, tokens, caveats(reader, task))


def caveats(reader: Reader, task: Task) -> str:
    """What the reader must know about where and by whom the task was left."""
    said = []
    if task.session.id == reader.session:
        said.append("This is your own task in this session.")
    elif task.work.in_turn and task.may_be_running():
        said.append("That session may still be running.")
    if task.session.worktree != reader.worktree and not task.session.machine:
        gone = ", which is gone" if task.has_lost_its_folder() else ""
        said.append(f"Its paths are relative to {task.session.worktree}{gone}.")
    elif not tasks.is_same_branch(task.session.branch, reader.branch):
        said.append(f"The branch here is now {one_line(reader.branch, 50)}.")
    return " ".join(said)


def _task_in_brief(store: Store, reader: Reader, task: Task) -> Block:
    work = task.work
    heading = f"## {'Unfinished task' if work.status == 'unfinished' else 'Waiting for the user'}: "
    heading += ", ".join(_origin(reader, task))
    if not (work.in_turn and work.is_substantial):
        return Block(heading, session_lines.lines(store, work))
    heading += f"\n{work_lines.ending(task)} get_context gives its full hand-off."
    return Block(heading, session_lines.glimpse(store, work))


def _session_blocks(store: Store, reader: Reader, lead: Task | None, limit: int) -> list[Block]:
    blocks: list[Block] = []
    handicap = _AFTER_WORK if lead and lead.work.is_substantial else 0.0
    told = set(lead.work.sessions) if lead else set()
    for session in _sessions(store, reader, limit + len(told)):
        if session.id in told or len(blocks) >= limit:
            continue
        task = tasks.of_session(store, session)
        told.update(task.work.sessions)
        lines = [_held_back(line, handicap) for line in session_lines.lines(store, task.work)]
        parts = _origin(reader, task)
        if task.work.status == "unfinished":
            parts.append("unfinished")
        blocks.append(Block("## " + ", ".join(parts), lines))
        if handicap or task.work.last_step or len(task.work.turns) > 1:
            handicap += _AFTER_WORK
        else:
            handicap += _AFTER_A_QUESTION
    return blocks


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
    """This worktree's latest, then the latest elsewhere, then older ones."""
    here = [entry.session for entry in tasks.entries(store, reader, limit)]
    anywhere = store.sessions.with_work(reader.project, limit, apart_from=reader.session)
    elsewhere = [s for s in anywhere if s.worktree != reader.worktree and not s.machine]
    return here[:_LEADING] + elsewhere[:_LEADING] + here[_LEADING:] + elsewhere[_LEADING:]


def _origin(reader: Reader, task: Task) -> list[str]:
    parts = work_lines.origin(task)
    if task.session.project != reader.project:
        parts.append(f"started in {task.session.worktree}")
    elif task.session.worktree != reader.worktree and not task.session.machine:
        parts.append(f"in another worktree, {one_line(Place(task.session.worktree, '').name, 40)}")
    if task.may_be_running():
        parts.append("may still be running")
    return parts
