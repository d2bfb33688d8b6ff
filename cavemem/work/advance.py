"""The pure function that advances the state by one record."""

from cavemem.store.model import Record
from cavemem.store.steps import Decision, PlanItem, Proposal
from cavemem.work import phrases, rules
from cavemem.work.state import Change, Quote, Turn, Work
from cavemem.work.steps import after_step

_MAX_TASKS = 200
_MAX_TURNS = 10
_MAX_OPEN_REQUESTS = 5
_MAX_REMARKS = 5
_MAX_DECISIONS = 8
_MAX_CONSTRAINTS = 6


def advance(work: Work, record: Record, worktree: str) -> Work:
    if record.kind == "tool_call":
        return _after_call(work, record, worktree)
    if record.details.agent:  # what a subagent says is for the main agent, not for the user
        return work
    if record.kind == "prompt":
        return _after_request(work, record, record.text)
    if record.kind == "remark" or (record.kind == "answer" and phrases.announces_work(record.text)):
        remarks = (*work.remarks, record.id)[-_MAX_REMARKS:]
        return _acting(work)._replace(remarks=remarks, last_said=record.id)
    if record.kind == "answer":
        return _after_answer(work, record)
    if record.kind == "stop" and work.in_turn and not record.details.rewound_to:
        return work._replace(stopped_by=record.text)
    if record.is_shared_task:
        return _after_sharing(work, record)
    if record.kind == "summary" and record.details.by != "rules":
        return work._replace(summary=record.id)
    return work


def _after_sharing(work: Work, record: Record) -> Work:
    """A colleague's hand-off stands for all the work before it."""
    given = record.details.attributes
    files = record.details.files[::-1]
    fresh = Work(sessions=work.sessions)
    return _new_task(fresh, record, str(given.get("title", "")))._replace(
        shared=record.id,
        in_turn=given.get("progress") not in ("waiting", "finished"),
        asked_user=given.get("progress") == "waiting",
        first=0,
        todos=tuple(PlanItem(str(text), "pending") for text in given.get("todos", ())),
        todos_record=record.id,
        commits=tuple(Quote(str(text), record.id) for text in given.get("commits", ())),
        changed={path: Change(record.id, edit) for edit, path in enumerate(files, 1)},
        edits=len(files),
    )


def _acting(work: Work) -> Work:
    """The agent does something. After an answer, that means that the turn was not over."""
    if work.in_turn and not work.stopped_by:
        return work
    return work._replace(in_turn=True, stopped_by="", asked_user=False)


def _after_request(work: Work, record: Record, text: str) -> Work:
    is_plan = record.kind != "prompt"
    steers = not is_plan and phrases.only_steers(text)
    if steers and phrases.is_thanks(text) and not work.in_turn:
        return work._replace(turns=_with_turn(work, Turn(record.id, steers=True)), asked_user=False)
    if _begins_a_task(work, text, is_plan):
        work = _new_task(work, record, text)
    elif not (work.is_changing_files or work.in_turn) and phrases.orders_work(text):
        work = work._replace(title=phrases.title(text))  # so far it was a discussion
    if not is_plan and phrases.is_correction(text) and work.turns:
        work = work._replace(turns=(*work.turns[:-1], work.turns[-1]._replace(corrected=True)))
    if not work.in_turn or work.stopped_by:
        work = _new_turn(work, text, steers)
    if not steers:
        requests = (*work.open_requests, record.id)
        # The first stays: it is the one that the others add to.
        requests = requests[:1] + requests[1:][-_MAX_OPEN_REQUESTS:]
        work = work._replace(request=record.id, open_requests=requests)
    if not is_plan:
        work = _with_constraints(work, text, record)
    return _acting(work)._replace(turns=_with_turn(work, Turn(record.id, steers=steers)))


def _begins_a_task(work: Work, text: str, is_plan: bool) -> bool:
    if not work.opening:
        return True
    return work.status == "finished" and (is_plan or not phrases.is_follow_up(text))


def _new_task(work: Work, record: Record, text: str) -> Work:
    return work._replace(
        title=phrases.title(text),
        sessions=work.sessions[-1:],
        first=work.first or record.id,
        opening=record.id,
        openings=(*work.openings, record.id)[-_MAX_TASKS:],
        constraints=(),
        plan=0,
        shared=0,
        edits_before_task=work.edits if work.opening else 0,
        calls=0,
        checks=tuple(check for check in work.checks if check.is_check),
    )


def _new_turn(work: Work, text: str, steers: bool) -> Work:
    if work.in_turn:  # the last turn was stopped, and its requests still stand
        work = work._replace(cut_short=work.is_changing_files and phrases.is_question(text))
        if steers:
            return work
    elif not steers:
        work = work._replace(open_requests=(), remarks=())
    if not phrases.is_question(text) and not steers:
        work = work._replace(todos_are_fresh=False, cut_short=False)
    if not work.open_todos():
        work = work._replace(todos=())
    return work._replace(replies_to=work.last_said if phrases.is_short(text) else 0)


def _with_turn(work: Work, turn: Turn) -> tuple[Turn, ...]:
    return (*work.turns, turn)[-_MAX_TURNS:]


def _with_constraints(work: Work, text: str, record: Record) -> Work:
    added = tuple(Quote(sentence, record.id) for sentence in rules.for_this_task(text))
    if not added:
        return work
    return work._replace(constraints=(*work.constraints, *added)[-_MAX_CONSTRAINTS:])


def _after_answer(work: Work, record: Record) -> Work:
    *earlier, last = work.turns or (Turn(0),)
    if last.steers and not work.in_turn:  # the reply to "thanks"
        return work
    return work._replace(
        turns=(*earlier, last._replace(answer=record.id)),
        last_said=record.id,
        remarks=(),
        in_turn=False,
        stopped_by="",
        asked_user=phrases.asks_user(record.text),
    )


def _after_call(work: Work, record: Record, worktree: str) -> Work:
    step, is_main = record.step, not record.details.agent
    if isinstance(step, Proposal) and is_main:
        return _after_proposal(work, record)
    if record.outcome == "declined" or isinstance(step, Decision):
        return _after_decision(work, record)
    if is_main:
        work = _acting(work)._replace(calls=work.calls + 1, last_step=record.id)
    if step is None and record.details.call is None:  # imported from another memory tool
        return work
    return after_step(work, record, worktree)


def _after_proposal(work: Work, record: Record) -> Work:
    if record.outcome == "declined":
        return _after_decision(work._replace(proposed=phrases.title(record.input)), record)
    if record.outcome == "failed":
        return work
    if not work.in_turn or work.stopped_by:  # the IDE began a turn with it, in place of a prompt
        work = _after_request(work, record, record.input)._replace(replies_to=0)
    return work._replace(plan=record.id, proposed="")


def _after_decision(work: Work, record: Record) -> Work:
    """The user answered a question, or refused a tool call."""
    if record.outcome == "failed" or not record.output.strip():
        return work
    work = _with_constraints(work, record.output, record)
    return work._replace(decisions=(*work.decisions, record.id)[-_MAX_DECISIONS:])
