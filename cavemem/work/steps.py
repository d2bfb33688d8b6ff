"""How a tool call adds to the facts."""

import posixpath
import re
from collections.abc import Iterable

from cavemem.base import shell
from cavemem.base.shell import Simple
from cavemem.base.text import one_line
from cavemem.store.model import Record
from cavemem.store.steps import Command, Edit, Plan, PlanItem, Read, Search
from cavemem.work import checks
from cavemem.work.facts import (
    FEW,
    MAX_CHANGED,
    MAX_STUDIED,
    Quote,
    Work,
    stale,
    touched,
    with_commits,
    with_run,
)

_MAX_TODOS = 100
_SUBJECT_WIDTH = 100
_DELETED = r"(?m)^\*\*\* Delete File: (.+)"
_COMMIT = r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)"
_PULL_REQUEST = r"https://[\w./-]+/(?:pull|merge_requests)/\d+"
_MESSAGE = r"""-a?m\s+(?:"\$\(cat <<-?\s?['"]?\w+['"]?\s+|["'])([^\n"]+)"""


def after_step(work: Work, record: Record, worktree: str) -> Work:
    """A subagent's edits and checks count as the task's. Its reading and its plan do not."""
    step, is_main = record.step, not record.details.agent
    if isinstance(step, Command):
        return _after_command(work, record, step, worktree)
    if record.outcome == "failed":
        return work
    if isinstance(step, Edit):
        work = _with_changes(work, _inside(step.files, worktree), record)
        gone = re.findall(_DELETED, record.input) if "Delete File: " in record.text else []
        is_deleting = record.details.call and record.details.call.tool.lower() == "delete"
        return _with_deletions(work, _inside(step.files if is_deleting else gone, worktree), record)
    if isinstance(step, Read) and is_main:
        return _with_reads(work, _inside(step.files, worktree), record)
    if isinstance(step, Search) and is_main and step.query:
        return work._replace(searches=(*work.searches, step.query)[-FEW:])
    if isinstance(step, Plan) and is_main:
        todos = _merged(work.todos, step)[-_MAX_TODOS:]
        return work._replace(todos=todos, todos_record=record.id, todos_are_fresh=True)
    if record.details.call and "create_pull_request" in record.details.call.tool:
        return _with_commits(work, _pull_requests(record), record)
    return work


def _after_command(work: Work, record: Record, step: Command, worktree: str) -> Work:
    if not step.line:  # it named an excluded file
        return work
    line = record.input.removeprefix("$ ")
    line = line.replace(f" {worktree}", " " + worktree.replace(" ", "\\ "))  # it is one word
    simples = [
        simple._replace(folder=_relative(simple.folder, worktree))
        for simple in shell.parse(line, step.folder)
    ]
    written_first: list[str] = []
    written_later: list[str] = []
    has_run = False
    for simple in simples:
        written = _inside(simple.written(), worktree)
        if has_run:
            written_later += written
        else:
            written_first += written
        has_run = has_run or not (written or simple.only_looks())
    if record.outcome == "failed":  # what came after the failure may not have run
        written_later = []
    if record.outcome != "failed" or has_run:
        work = _with_changes(work, written_first, record)
    for run in checks.runs(simples, record):
        work = work._replace(checks=with_run(work.checks, run))
    work = _with_changes(work, written_later, record)
    if record.outcome != "failed":
        removed = [path for simple in simples for path in simple.removed()]
        work = _with_deletions(work, _inside(removed, worktree), record)
    if simples and simples[-1].then == "&":
        work = work._replace(jobs=(*work.jobs, record.id)[-FEW:])
    if record.outcome != "failed" and not record.details.agent:
        read = [path for simple in simples if simple.then != "||" for path in simple.read()]
        work = _with_reads(work, _inside(read, worktree), record)
    return _with_commits(work, _commits(simples, line, record), record)


def _relative(path: str, worktree: str) -> str:
    if path in (worktree, "."):
        return ""
    return path.removeprefix(f"{worktree}/")


def _inside(paths: Iterable[str], worktree: str) -> list[str]:
    """Scratch files and the IDE's own plan files are not part of the work."""
    names = (_relative(path, worktree) for path in paths)
    return [name for name in names if name and not (posixpath.isabs(name) or name.startswith("~"))]


def _with_changes(work: Work, paths: list[str], record: Record) -> Work:
    if not paths:
        return work
    return work._replace(
        changed=touched(work.changed, dict.fromkeys(paths, record.id), MAX_CHANGED),
        deleted={path: id_ for path, id_ in work.deleted.items() if path not in paths},
        checks=stale(work.checks),
        cut_short=False,
    )


def _with_deletions(work: Work, paths: list[str], record: Record) -> Work:
    if not paths:
        return work
    inside = [path for path in work.changed if path.startswith(tuple(f"{one}/" for one in paths))]
    gone = dict.fromkeys([*paths, *inside], record.id)
    return work._replace(deleted=touched(work.deleted, gone, MAX_CHANGED))


def _with_reads(work: Work, paths: list[str], record: Record) -> Work:
    if not paths:
        return work
    return work._replace(
        studied=touched(work.studied, dict.fromkeys(paths, record.id), MAX_STUDIED)
    )


def _merged(todos: tuple[PlanItem, ...], plan: Plan) -> tuple[PlanItem, ...]:
    if not plan.partial:
        return plan.items
    merged = list(todos)
    for item in plan.items:
        known = [n for n, old in enumerate(merged) if item.id and old.id == item.id]
        if known:
            old = merged[known[0]]
            merged[known[0]] = PlanItem(item.text or old.text, item.status or old.status, item.id)
        elif item.text:
            merged.append(item._replace(status=item.status or "pending"))
    return tuple(merged)


def _commits(simples: list[Simple], line: str, record: Record) -> list[str]:
    found = []
    if any(simple.program == "git" and "commit" in simple.words[1:6] for simple in simples):
        found = [f"{hash_} {subject}" for hash_, subject in re.findall(_COMMIT, record.output)]
        message = re.search(_MESSAGE, line)
        piped = [text for start, text in shell.here_documents(line) if " commit " in start]
        subject = message[1].rstrip("'") if message else "".join(piped).partition("\n")[0]
        if not found and subject and record.outcome == "ok" and re.search(r" (-q|--quiet)\b", line):
            found = [_with_hash(subject, record.output)]
    if any(simple.words[1:3] in (["pr", "create"], ["mr", "create"]) for simple in simples):
        found += _pull_requests(record)
    return found


def _with_hash(subject: str, output: str) -> str:
    """A quiet commit prints no hash, but is often followed by `git log`."""
    for line in output.split("\n"):
        if line.endswith(subject) and re.match(r"[0-9a-f]{7,40} ", line):
            return line
    return subject


def _pull_requests(record: Record) -> list[str]:
    return [f"pull request {url}" for url in re.findall(_PULL_REQUEST, record.output)[:1]]


def _with_commits(work: Work, texts: list[str], record: Record) -> Work:
    if not texts:
        return work
    added = tuple(Quote(one_line(text, _SUBJECT_WIDTH), record.id) for text in texts)
    return work._replace(commits=with_commits(work.commits, added), cut_short=False)
