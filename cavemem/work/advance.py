"""The pure function that takes one more record into the facts of a stretch of work."""

from cavemem.rules import stating
from cavemem.store.model import Record
from cavemem.store.steps import Decision, PlanItem, Proposal
from cavemem.work import phrases
from cavemem.work.facts import FEW, MAX_DECISIONS, MAX_TURNS, Quote, Turn, Work, first_and_last
from cavemem.work.steps import after_step

_DELEGATING_TOOLS = ("agent", "task", "subagent")


def advance(work: Work, record: Record, worktree: str) -> Work:
    if record.kind == "tool_call":
        return _after_call(work, record, worktree)
    if record.details.agent:  # what a subagent says is for the main agent, not for the user
        return _with_finding(work, record) if record.kind == "answer" else work
    if record.kind == "prompt":
        return _after_request(work, record)
    if record.kind == "remark" or (record.kind == "answer" and phrases.announces_work(record.text)):
        remarks = (*work.remarks, record.id)[-FEW:]
        return _acting(work, record)._replace(remarks=remarks, last_said=record.id)
    if record.kind == "answer":
        return _after_answer(work, record)
    if record.kind == "notice":
        return _after_notice(work, record)
    if record.kind == "stop" and work.in_turn and not record.details.rewound_to:
        return work._replace(stopped_by=record.text)
    if record.is_shared_task:
        return _after_sharing(record)
    if record.kind == "summary" and record.details.by != "rules":
        return work._replace(summary=record.id)
    return work


def with_late(work: Work, record: Record, worktree: str) -> Work:
    """For what a transcript adds in the middle of a turn. It does not change how the turn ended."""
    if record.kind == "remark":
        remarks = (*work.remarks, record.id)[-FEW:] if work.in_turn else ()
        return work._replace(
            remarks=remarks, last_said=record.id if work.in_turn else work.last_said
        )
    if record.kind != "prompt":
        return advance(work, record, worktree)
    during = advance(work._replace(in_turn=True, stopped_by=""), record, worktree)
    *turns, last = during.turns
    if not work.in_turn and turns:  # the answer came after it
        turns[-1], last = turns[-1]._replace(answer=0), last._replace(answer=turns[-1].answer)
    ending = {name: getattr(work, name) for name in ("in_turn", "stopped_by", "asked_user")}
    return during._replace(turns=(*turns, last), **ending)


def _after_sharing(record: Record) -> Work:
    given = record.details.attributes
    return Work(
        opening=record.id,
        shared=record.id,
        asked_at=record.ts,
        in_turn=given.get("progress") not in ("waiting", "finished"),
        asked_user=given.get("progress") == "waiting",
        todos=tuple(PlanItem(str(text), "pending") for text in given.get("todos", ())),
        todos_record=record.id,
        commits=tuple(Quote(str(text), record.id) for text in given.get("commits", ())),
        changed=dict.fromkeys(record.details.files[::-1], record.id),
    )


def _acting(work: Work, record: Record) -> Work:
    """The agent does something. After an answer, that means that the turn was not over."""
    if work.in_turn and not work.stopped_by:
        return work
    return work._replace(in_turn=True, stopped_by="", asked_user=False, turn_at=record.ts)


def _after_request(work: Work, record: Record) -> Work:
    is_plan, text = record.kind != "prompt", record.input
    steers = not is_plan and phrases.only_steers(text)
    turns = (*work.turns, Turn(record.id, steers=steers))[-MAX_TURNS:]
    if steers and phrases.is_closing(text):
        return work._replace(turns=turns, asked_user=False)
    if work.in_turn and work.stopped_by:  # its requests still stand
        work = work._replace(cut_short=bool(work.changed) and phrases.is_question(text))
    elif not work.in_turn:
        is_short = phrases.is_short(text) and not is_plan
        work = work._replace(replies_to=work.last_said if is_short else 0, last_steps=())
        work = work if steers else work._replace(open_requests=(), findings=())
    if not steers:
        added = (
            () if is_plan else tuple(Quote(one, record.id) for one in stating.for_this_task(text))
        )
        work = work._replace(
            opening=work.opening or record.id,
            requests=work.requests + 1,
            is_delivering=not is_plan and phrases.asks_to_deliver(text),
            open_requests=first_and_last((*work.open_requests, record.id)),
            constraints=(*work.constraints, *added)[-FEW:],
        )
    if not (steers or work.in_turn or phrases.is_question(text)):
        work = work._replace(todos_are_fresh=False, cut_short=False)
    return _acting(work, record)._replace(turns=turns, asked_at=record.ts, is_cancelled=False)


def _after_answer(work: Work, record: Record) -> Work:
    *earlier, last = work.turns or (Turn(0),)
    if last.steers and not work.in_turn:  # the reply to "thanks"
        return work
    return work._replace(
        turns=(*earlier, last._replace(answer=record.id)),
        last_said=record.id,
        outcome=work.outcome if work.only_delivers(last.request) else record.id,
        remarks=(),
        in_turn=False,
        stopped_by="",
        asked_user=phrases.asks_user(record.text),
    )


def _after_notice(work: Work, record: Record) -> Work:
    if "<result>" in record.text:
        return _with_finding(work, record)
    is_first = work.turns and not (work.turns[-1].expansion or record.text.startswith("<"))
    if is_first and record.origin == "ide":  # it is shown only if the request is a slash command
        return work._replace(turns=(*work.turns[:-1], work.turns[-1]._replace(expansion=record.id)))
    return work


def _with_finding(work: Work, record: Record) -> Work:
    return work._replace(findings=(*work.findings, record.id)[-FEW:])


def _after_call(work: Work, record: Record, worktree: str) -> Work:
    call, is_main = record.details.call, not record.details.agent
    if not work.first_step:
        work = work._replace(first_step=record.id)
    if isinstance(record.step, Proposal) and is_main:
        return _after_proposal(work, record)
    if record.outcome == "declined" or isinstance(record.step, Decision):
        return _after_decision(work, record)
    if is_main:
        steps = (*work.last_steps, record.id)[-FEW:]
        work = _acting(work, record)._replace(calls=work.calls + 1, last_steps=steps)
    if call is None:  # imported from another memory tool
        return work
    if call.background and call.outcome != "failed":
        return work._replace(jobs=(*work.jobs, record.id)[-FEW:])
    if call.tool.lower() in _DELEGATING_TOOLS and call.outcome == "ok" and record.output:
        return _with_finding(work, record)
    return after_step(work, record, worktree)


def _after_proposal(work: Work, record: Record) -> Work:
    if record.outcome == "declined":
        return _after_decision(work._replace(proposed=phrases.title(record.input)), record)
    if record.outcome == "failed":
        return work
    if not work.in_turn or work.stopped_by:  # the IDE began a turn with it, in place of a prompt
        work = _after_request(work, record)
    return work._replace(plan=record.id, proposed="")


def _after_decision(work: Work, record: Record) -> Work:
    """The user answered a question, or refused a tool call."""
    is_silent = not record.output.strip()
    # To carry out a plan in a fresh session, the IDE declines it in this one.
    if record.outcome == "failed" or (is_silent and isinstance(record.step, Proposal | Decision)):
        return work
    added = tuple(Quote(sentence, record.id) for sentence in stating.for_this_task(record.output))
    return work._replace(
        decisions=(*work.decisions, record.id)[-MAX_DECISIONS:],
        decided=work.decided + 1,
        constraints=(*work.constraints, *added)[-FEW:],
    )
