"""Telling an open session, once, what the others have done since it last heard."""

import os
from collections.abc import Iterator

from cavemem.base import clock
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.context import prose, wording
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.store import Store
from cavemem.store.model import Record, Session, chronologically
from cavemem.store.tasks import Stretch
from cavemem.work import view
from cavemem.work.choosing import Reader
from cavemem.work.facts import Work

_SESSIONS = 20
_STRETCHES = 8
_RULES = 200
_TITLE_WIDTH = 70
_FILES, _FILES_WIDTH = 5, 170
_HEADING = "Since you last heard, in other sessions (get_observations opens an #id):"


def since(store: Store, reader: Reader, key: int, heard: int, tokens: int) -> Context:
    """`key` is that of the reader's session."""
    own = view.work_of(store.tasks.in_session(key, _STRETCHES))
    known = {*own.changed, *own.studied}
    news = [
        found
        for session in store.sessions.with_work(reader.project, _SESSIONS)
        if session.id != reader.session and session.seen_at > heard
        for found in _of_session(store, session, reader, heard, known)
    ]
    news.sort(key=lambda found: not found[0])  # stable, so otherwise the latest comes first
    lines = [
        line._replace(bids=(Bid(rank, _FILES_WIDTH + 110), Bid(rank + len(news), 700)))
        for rank, (_, line) in enumerate(news)
    ]
    rules = list(_rules(store, reader.project, key, heard))
    return framed(
        [Block("New rules of the user's:", rules, "rule"), Block(_HEADING, lines, "task")], tokens
    )


def _rules(store: Store, project: int, key: int, heard: int) -> Iterator[Line]:
    told, _ = store.injections.in_context(key)
    for rule in store.knowledge.current(project, ["rule"], _RULES):
        is_new = max(rule.ts, rule.revised_at) > heard and rule.id not in told
        if is_new and rule.is_users_rule and rule.session_key != key:
            yield Line("- ", rule.text, rule.id, (Bid(-1, 400),))


def _of_session(
    store: Store, session: Session, reader: Reader, heard: int, known: set[str]
) -> Iterator[tuple[bool, Line]]:
    """A line for each task, the latest first, and whether it touches the reader's files."""
    by_task: dict[int, list[Stretch]] = {}
    for stretch in reversed(store.tasks.in_session(session.key, _STRETCHES)):
        if stretch.until > heard:
            by_task.setdefault(stretch.task, []).append(stretch)
    first_call = store.neighbours.first_after(session.key, "tool_call", heard)
    for id_, stretches in by_task.items():
        task, work = store.tasks.get(id_), view.work_of(stretches)
        files = [path for path in work.files() if first_call and work.changed[path] >= first_call]
        files.sort(key=lambda path: path not in known)
        answers = _new_answers(store, work, heard)
        answer = next(iter(answers), None)
        if task is None or not (files or answer):
            continue
        parts = [f"Changed {_named(files)}."] if files else []
        parts += _exchange(store, work, task.opening, answers)
        who = _who(session, reader, stretches[0].until)
        label = f'- {who}, {task.name} "{one_line(task.title, _TITLE_WIDTH)}": '
        line = Line(label, " ".join(parts), answer.id if answer else work.changed[files[0]], ())
        yield session.worktree == reader.worktree and not known.isdisjoint(files), line


def _named(files: list[str]) -> str:
    """As many as fit, and a count of the others."""
    lists = (wording.listed(files, count) for count in range(_FILES, 1, -1))
    fitting = (text for text in lists if len(text) <= _FILES_WIDTH)
    return one_line(next(fitting, wording.listed(files, 1)), 2 * _FILES_WIDTH)


def _new_answers(store: Store, work: Work, heard: int) -> list[Record]:
    """The outcome, and the answer of a later turn such as "commit", which may settle what that left open."""
    ids = [] if work.in_turn else [work.outcome, *(turn.answer for turn in work.turns[-1:])]
    return sorted((one for one in store.records.by_ids(ids) if one.ts > heard), key=chronologically)


def _exchange(store: Store, work: Work, opening: int, answers: list[Record]) -> Iterator[str]:
    """What was asked, unless the title says that, and what came of it."""
    requests = [one.request for one in work.turns if answers and one.answer == answers[0].id]
    asked = store.records.find((requests or work.open_requests or [0])[-1])
    if asked and asked.id != opening:
        yield f'Then asked: "{one_line(asked.input, _TITLE_WIDTH)}".'
    if len(answers) > 1:
        yield f'Its last words: "{one_line(_prose(answers[1]), _TITLE_WIDTH)}".'
        yield f"Before that, it answered: {_prose(answers[0])}"
    elif answers:
        yield f"Answered: {_prose(answers[0])}"
    elif work.in_turn:
        yield "Its turn was cut off." if work.stopped_by else "No answer is recorded yet."


def _prose(answer: Record) -> str:
    return " ".join(prose.sentences(answer.text, for_code="[code]"))


def _who(session: Session, reader: Reader, ts: int) -> str:
    about = f"{one_line(session.ide, 30)}, {clock.short(ts)}"
    if session.elsewhere:
        return f"{about}, on {one_line(session.elsewhere.name, 40)}"
    if session.worktree == reader.worktree:
        return about
    name = one_line(Place(session.worktree, "").name, 40)
    if os.path.isdir(session.worktree) and os.path.isdir(reader.worktree):
        return f"{about}, in another worktree, {name}"
    return f"{about}, in {name}, which may be this folder under another name"
