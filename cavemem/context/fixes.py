"""What made a failing command pass when it failed the same way before.

Only steps that can be tied to the error are told. If none can, nothing is.
"""

import os
import re

from cavemem.base import clock
from cavemem.base.text import one_line
from cavemem.context import diffs, prose
from cavemem.context.budget import Bid, Block, Context, Line, framed
from cavemem.store import Store
from cavemem.store.model import Draft, Filed, Record
from cavemem.store.steps import Command, Edit
from cavemem.work import phrases
from cavemem.work.checks import gist

_EARLIER_FAILURES = 12
_HORIZON = 80  # tool calls within which the pass must come
_STEPS = 3
_UNEXPLAINED_STEPS = 2  # so few steps are the fix, even if nothing else says so
_ERROR_LINES = 4
_COMMAND_WIDTH = 70
_SHORT_STEP, _LONG_STEP = 160, 300
# What is missing is outside the code, so an edit to the code does not bring it.
_ENVIRONMENT_ERRORS = (
    "command not found|: not found|is not recognized|no module named|connection refused|econnrefused"
    "|permission denied|address already in use|eaddrinuse|cannot connect|could not connect|not set"
    "|not installed|unrecognized subcommand|executable file not found"
).split("|")
_SETS_UP = (
    r"\b(?:install|add|ci|sync|activate|source|export|venv|up|start|restart|chmod|chown|mkdir|kill"
    r"|pkill|login|use|migrate|generate|download|tidy|get|init|setup|fmt|format|gofmt)\b"
    r"|--(?:fix|write)\b|(?:^|; |&& )\. "
)
_MOVES_FILES = r"(?:touch|cp|mv|ln|rm) "
_MANIFESTS = (
    r"requirements.*\.txt|pyproject\.toml|setup\.(?:py|cfg)|package\.json|go\.mod|Cargo\.toml|Gemfile"
    r"|Makefile|Dockerfile|.*compose.*\.ya?ml|\.tool-versions|mise\.toml|tox\.ini"
)
_IDENTIFIER = r"\b(?:[A-Za-z]+_\w+|[A-Za-z][a-z]+[A-Z]\w+)\b|(?<=['\"`])[\w./@-]{3,60}(?=['\"`])"
_OBJECTIONS = tuple(
    "no |nope |not |don't |do not |never |stop |wait |wrong |actually |instead |undo |revert |that broke "
    "|roll back |put it back|we don't |we can't |that's wrong|that's not|i said |不对|不要".split(
        "|"
    )
)
_COURTESIES = ("no problem", "no worries")


def for_error(store: Store, failed: Draft, filed: Filed, tokens: int) -> Context:
    shown, since = store.injections.in_context(filed.session)
    failures = store.records.with_error(
        filed.project, failed.details.error, filed.session, since, _EARLIER_FAILURES
    )
    for failure in failures:
        if not _is_the_same_error(failure, failed.text):
            continue
        steps, passed = _steps_to_pass(store, failure)
        if passed is None:
            continue
        if _was_overruled(store, passed):
            return Context()  # an older fix is likely the same one
        fix = [step for step in _telling(steps, failure) if _applies(step, failure, failed.text)]
        if not fix:
            continue
        if fix[-1].id in shown:
            return Context()
        return _tell(failure, fix, tokens)
    return Context()


def _is_the_same_error(earlier: Record, text: str) -> bool:
    """A signature can be as vague as "build failed". The lines that say why must agree too."""
    names = re.findall(_IDENTIFIER, "\n".join(prose.error_lines(earlier.output, 1)))
    return all(name in text for name in names if not name.startswith("/"))


def _applies(step: Record, earlier: Record, text: str) -> bool:
    """False for an edit to a file that only the earlier error named."""
    names = map(os.path.basename, _files(step))
    return not any(name in earlier.output and name not in text for name in names)


def _is_rerun(ran: str, line: str) -> bool:
    """It may pass with a prefix or a flag added, or a wrapper left out. That is then a step too."""
    if not ran:
        return False
    return f" {line} " in f" {ran} " or line.partition(" ")[2] == ran


def _steps_to_pass(store: Store, failure: Record) -> tuple[list[Record], Record | None]:
    """What was done until the error went away, and the command's next success."""
    line = gist(failure)
    if not line:  # a search that finds nothing is no error to fix
        return [], None
    steps: list[Record] = []
    error = prose.error_line(failure.output)
    is_gone = False  # another error may remain, whose fix is not this one's
    for call in store.records.following(failure, "tool_call", _HORIZON):
        ran = gist(call)
        is_rerun = _is_rerun(ran, line)
        # A pipe into `tail` hides the exit status.
        fails = call.outcome == "failed" or bool(
            call.details.error or prose.failed_tests(call.output)
        )
        if is_rerun and error and error in call.output:
            return [], None
        if call.outcome == "declined" or (call.outcome == "failed" and not is_rerun):
            continue
        if is_rerun and call.details.error == failure.details.error:
            return [], None  # that later failure is closer to the fix
        if not is_gone and ran != line and (ran or isinstance(call.step, Edit)):
            steps.append(call)
        if is_rerun and not fails:
            return steps, call
        is_gone |= is_rerun
    return [], None


def _was_overruled(store: Store, passed: Record) -> bool:
    prompts = store.records.following(passed, "prompt", 1)
    openings = (
        " ".join(phrases.words(prompt.text)).removeprefix("please ") + " " for prompt in prompts
    )
    return any(
        line.startswith(_OBJECTIONS) and not line.startswith(_COURTESIES) for line in openings
    )


def _telling(steps: list[Record], failure: Record) -> list[Record]:
    error = "\n".join(prose.error_lines(failure.output, _ERROR_LINES))
    line = gist(failure)
    edits = [step for step in steps if isinstance(step.step, Edit)]
    reruns = [step for step in steps if _is_rerun(gist(step), line)]
    setups = [s for s in steps if s.is_command and _sets_up(gist(s))]
    if any(sign in error.lower() for sign in _ENVIRONMENT_ERRORS):
        chosen = reruns + setups + [edit for edit in edits if _changes_a_manifest(edit)]
    else:
        chosen = [edit for edit in edits if _concerns(edit, error)]
    others = [step for step in steps if step in edits or step in setups or step in reruns]
    if len(steps) == 1 and re.match(_MOVES_FILES, gist(steps[0])):
        return steps  # nothing else happened
    if not chosen and len(others) <= _UNEXPLAINED_STEPS:
        is_one_change = len({_files(step) for step in others}) == 1
        chosen = others if is_one_change else []
    return [step for step in steps if step in chosen][-_STEPS:]


def _sets_up(line: str) -> bool:
    return re.search(_SETS_UP, line) is not None and not line.startswith("git ")


def _files(step: Record) -> tuple[str, ...]:
    return step.step.files if isinstance(step.step, Edit) else ()


def _changes_a_manifest(edit: Record) -> bool:
    return any(re.fullmatch(_MANIFESTS, os.path.basename(path)) for path in _files(edit))


def _concerns(edit: Record, error: str) -> bool:
    """Whether it changes a file, or a name, that the error speaks of."""
    if any(os.path.basename(path) in error for path in _files(edit)):
        return True
    return not set(re.findall(_IDENTIFIER, error)).isdisjoint(re.findall(_IDENTIFIER, edit.text))


def _tell(failure: Record, steps: list[Record], tokens: int) -> Context:
    lines: list[Line] = []
    for age, step in enumerate(reversed(steps)):
        text = (
            f"`{one_line(step.step.line, _LONG_STEP)}`"
            if isinstance(step.step, Command)
            else _change(step)
        )
        bids = (Bid(age, _SHORT_STEP), Bid(age + _STEPS, _LONG_STEP))
        lines.insert(0, Line("- ", text, step.id, bids))
    heading = (
        f"`{one_line(gist(failure), _COMMAND_WIDTH)}` failed this way on {clock.day(failure.ts)} "
        f"({failure.ide}, #{failure.id}), and passed after:"
    )
    return framed([Block(heading, lines)], tokens)


def _change(edit: Record) -> str:
    """The lines that the edit put in, since a line has no room for the old text too."""
    title, lines = edit.text.partition("\n")[0], diffs.of_edit(edit)
    old, new = (
        [one.text.strip() for one in lines if one.kind == kind] for kind in ("removed", "added")
    )
    added = [line for line in new if line not in old]
    if added:
        return f"{title}, now: {' '.join(added)}"
    removed = [line for line in old if line not in new]
    return f"{title}, removed: {' '.join(removed)}" if removed else title
