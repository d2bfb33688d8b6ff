"""What a new session is told: the rules, the project card, and one line for each open or very recent task."""

from collections.abc import Collection
from typing import NamedTuple

from cavemem.base import clock, frame
from cavemem.base.project import Place, locate
from cavemem.base.text import one_line
from cavemem.context import card, doubts, wording
from cavemem.context.budget import Bid, Block, Context, Line, fit
from cavemem.context.knowledge import Knowledge
from cavemem.context.tokens import estimate
from cavemem.store import Store
from cavemem.store.tasks import Task
from cavemem.work import choosing, view
from cavemem.work.choosing import Reader

TASKS = 5
_RECENT = 2  # finished tasks, besides the latest
_VERY_RECENT_MS = 12 * clock.HOUR
_NEW_PROJECT = 5  # sessions
_LINE = 700  # its parts are cut to size, so the line is not
_TITLE_WIDTH, _OUTCOME_WIDTH = 60, 125
_INTRODUCTION = "cavemem's get_context opens a task, get_observations an #id."


class Budget(NamedTuple):
    """In tokens."""

    briefing: int
    handoff: int = 0
    total: int = 1 << 30  # what the IDE accepts
    tasks: int = TASKS


def build(store: Store, reader: Reader, handed_over: Task | None, budget: Budget) -> Context:
    """With `handed_over`, that task's hand-off comes first."""
    introduction = _INTRODUCTION
    if reader.session:
        introduction += f" This session's id: {one_line(reader.session, 80)}"
    doubt = _doubt(store, reader)
    introduction += f"\n{doubt}" if doubt else ""
    overhead = estimate(frame.wrap(introduction + "\n\n" * 4))
    known, room = Knowledge(store, reader), budget.total - overhead
    # If the IDE takes little, the rules leave most of it to the task.
    most = min(store.home.settings["context.ruleTokens"], room // 3 if handed_over else room)
    rules, cited = fit([known.rules()], most, more="`cavemem notes --type rule` lists all.")
    room -= estimate(rules)
    worked = card.tell(store, reader)
    worked = worked if estimate(worked.text) < room // 3 else Context()
    room -= estimate(worked.text)
    blocks, first = known.notes(), ""
    usual = min(budget.briefing - overhead, room)
    if handed_over:
        reserved = min(usual, sum(line.least_cost() for block in blocks for line in block.lines))
        first, told = _handoff(store, reader, handed_over, min(budget.handoff, room - reserved), ())
        cited += told
        usual = min(usual, room - estimate(first))
    blocks.append(_tasks(store, reader, budget.tasks, cited))
    body, more = fit(blocks, usual, more="`cavemem tasks` and `cavemem notes` list them.")
    parts = list(filter(None, [first, rules, worked.text, body]))
    if not (parts or doubt):
        return Context()
    return Context(
        frame.wrap("\n\n".join([introduction, *parts])), (*cited, *worked.records, *more)
    )


def handoff_alone(
    store: Store, reader: Reader, task: Task, tokens: int, told: Collection[int]
) -> Context:
    text, cited = _handoff(store, reader, task, tokens - estimate(frame.wrap("\n")), told)
    return Context(frame.wrap(f"\n{text}"), tuple(cited))


def _handoff(
    store: Store, reader: Reader, task: Task, tokens: int, told: Collection[int]
) -> tuple[str, list[int]]:
    from cavemem.context import handoff  # most sessions start without one

    return handoff.build(store, view.of_task(store, task, reader.session), reader, tokens, told)


def _doubt(store: Store, reader: Reader) -> str:
    """Only a project's first sessions are told. Doctor goes on saying it."""
    if len(store.sessions.with_work(reader.project, _NEW_PROJECT)) >= _NEW_PROJECT:
        return ""
    return doubts.about(store, locate(reader.worktree))


def _tasks(store: Store, reader: Reader, limit: int, told: list[int]) -> Block:
    """The open ones, and the latest that were finished."""
    now, lead = clock.now(), choosing.next_task(store, reader)

    def candidates(only_open: bool) -> list[Task]:
        found = choosing.in_sight(store, reader, only_open)
        others = (task for task in found if task.session.id != reader.session)
        return [task for task in others if task.title and task.opening not in told]

    finished = [task for task in candidates(False) if task.status == "finished"]
    every_open = candidates(True)
    open_ = [task for task in every_open if now - task.touched_at < choosing.OFFERED_FOR_MS]
    if (
        not open_
        and every_open
        and all(one.worked_at < every_open[0].worked_at for one in finished)
    ):
        open_ = every_open[:1]  # however long ago, it is where the work stopped
    open_.sort(key=lambda task: (task != lead, task.session.worktree != reader.worktree))
    worked = [task for task in finished if task.has_work]
    worked.sort(
        key=lambda task: (
            now - task.worked_at < _VERY_RECENT_MS and task.session.worktree == reader.worktree
        ),
        reverse=True,
    )
    telling = list(dict.fromkeys([*worked[:1], *finished[:1]]))
    sessions = {task.session.key for task in telling}
    others = {
        task.session.key: task for task in reversed(worked) if task.session.key not in sessions
    }
    recent = sorted(others.values(), key=lambda task: -task.worked_at)
    recent = [task for task in recent if now - task.worked_at < _VERY_RECENT_MS][:_RECENT]
    shown = [*open_[: max(limit - len(telling), 1)], *telling, *recent][:limit]
    lines = [_line(store, reader, task, task in telling, rank) for rank, task in enumerate(shown)]
    for session in store.states.lagging(reader.project, 1):  # the store is locked
        first = store.records.earliest(session.key, "prompt")
        if first and session.id != reader.session and not store.tasks.at(session.key, now):
            lines.insert(
                0, Line("- Lately asked: ", first.text, first.id, (Bid(0, _OUTCOME_WIDTH),))
            )
    return Block("## Tasks", lines, "task", sum(task not in shown for task in open_))


def _line(store: Store, reader: Reader, task: Task, with_outcome: bool, rank: int) -> Line:
    seen, session = view.alone(store, task), task.session
    is_recent = clock.now() - task.worked_at < clock.DAY
    when = clock.short(task.worked_at) if is_recent and task.is_open else clock.day(task.worked_at)
    about = [task.status, when, one_line(session.ide, 30)]
    about += wording.elsewhere(task)
    if session.project != reader.project:
        about.append(f"started in {session.worktree}")
    elif session.worktree != reader.worktree and not session.machine:
        about.append(f"in another worktree, {one_line(Place(session.worktree, '').name, 40)}")
    elif task.is_open and not choosing.is_same_branch(session.branch, reader.branch):
        about.append(f"branch {one_line(session.branch, 40)}")
    about += (
        ["cut off by a usage limit"]
        if task.is_open and seen.work.stopped_by == "usage limit"
        else []
    )
    about += ["may still be running"] if wording.may_be_running(seen) else []
    text = one_line(task.title, _TITLE_WIDTH if task.status == "finished" else _LINE)
    for label, said in wording.outcome(seen).items() if with_outcome else ():
        text += f" | {label}: {one_line(said, _OUTCOME_WIDTH)}" if said else ""
    bids = (Bid(-0.5 if rank == 0 or with_outcome else 2 + rank, _LINE),)
    return Line(f"- {task.name} {', '.join(about)}: ", text, task.opening, bids)
