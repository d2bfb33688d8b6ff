"""A project's recent commands, reduced to what the card is worked out from."""

import re
from typing import NamedTuple

from cavemem.base import shell
from cavemem.base.shell import Simple
from cavemem.base.text import is_error_line
from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.store.steps import Command

_READ_CALLS = 15_000
_FIRST_LINES, _ERRORS = 3, 4
_SCANNED = 3000  # characters of output
_PHRASE_WORDS, _PHRASE_WIDTH = 3, 48
_FROM_A_PROGRAM = r"\(?[\w./-]+\)?:(?:\d+:| line \d+:)? "  # as in `cat: ` or `zsh:1: `


class Run(NamedTuple):
    parts: list[Simple]
    failed: bool
    errors: dict[str, str]  # a few words of each, with their whole line
    ts: int
    is_after_an_edit: bool


def by_session(store: Store, project: int) -> list[list[Run]]:
    """The sessions that were heard from last come last."""
    sessions: dict[int | None, list[Run]] = {}
    edited = set()
    for record in store.learning.steps(project, _READ_CALLS):
        key, step = record.session_key, record.step
        if not isinstance(step, Command):
            edited.add(key)
        elif record.outcome != "declined" and step.line:
            parts = [one for one in shell.parse(step.line, step.folder) if one.text]
            run = Run(parts, record.outcome == "failed", _errors(record), record.ts, key in edited)
            sessions.setdefault(key, []).append(run)
            edited.discard(key)
    return sorted(sessions.values(), key=lambda runs: runs[-1].ts)


def _errors(record: Record) -> dict[str, str]:
    """A pipe hides the exit status, so a program's own complaint counts without one."""
    lines = [line.strip() for line in record.output[:_SCANNED].split("\n") if line.strip()]
    found = [line for line in lines[:_FIRST_LINES] if re.match(_FROM_A_PROGRAM, line)]
    if record.details.error or record.outcome == "failed":
        found += [line for line in lines if is_error_line(line)][:_ERRORS]
    return {words: line for line in found if (words := phrase(line))}


def phrase(line: str) -> str:
    """The message, without the program or the place before it and the details after it."""
    segments = line.split(": ")
    for number, segment in enumerate(segments):
        if len(segment.split()) >= _PHRASE_WORDS and not segment[0].isdigit():  # that is a tally
            whole = ": ".join(segments[number:])
            text = whole if len(whole) <= _PHRASE_WIDTH else segment
            return text if len(text) <= _PHRASE_WIDTH else text[:_PHRASE_WIDTH].rpartition(" ")[0]
    return ""
