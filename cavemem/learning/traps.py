"""Traps: a command that fails in the same way in several sessions, and what works in its place.

An error is a trap if the agent got past it by changing the command, and not by changing a file.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cavemem.base.shell import Simple
from cavemem.learning.commands import is_safe
from cavemem.learning.runs import Run

LEAST_SESSIONS = 3
_LEAST_FIXES = 2
_LOOKED_AHEAD = 4  # commands
_PROOFS = 2  # later sessions in which it worked as it is, after which it is no trap
_USUAL = 0.5  # the share of the cases that have a word


class Trap(NamedTuple):
    fails: str
    error: str
    works: str
    sessions: int
    ts: int


class _Case(NamedTuple):
    session: int
    ts: int
    words: list[str]
    fix: list[str] | None


def find(sessions: list[list[Run]]) -> list[Trap]:
    """The most frequent first."""
    cases: dict[tuple[str, str], dict[int, _Case]] = {}
    for number, runs in enumerate(sessions):
        for position, run in enumerate(runs):
            for error, line in run.errors.items() if run.parts else ():
                culprit = _culprit(run.parts, line)
                words = _means(culprit)
                operands = set(culprit.text.split()) - set(words)
                if any(operand.strip("'\"") in line for operand in operands):
                    continue  # it is about one file, and says nothing of the command
                fix = _fix(words, error, runs[position + 1 : position + 1 + _LOOKED_AHEAD])
                met = cases.setdefault((error, words[0]), {})
                if number not in met or met[number].fix is None:
                    met[number] = _Case(number, run.ts, words, fix)
    found = [
        trap
        for (error, _), met in cases.items()
        for trap in _trap(error, list(met.values()), sessions)
    ]
    found.sort(key=lambda trap: -trap.sessions)
    return list({trap.fails: trap for trap in reversed(found)}.values())[::-1]


def _means(part: Simple) -> list[str]:
    """Its words without the files that it works on."""
    first, *rest = part.text.removeprefix("env ").removeprefix("command ").split() or [""]
    is_a_file = re.compile(r"[^=-][^=]*\w[/.]\w[^=]*|/.*|\.").fullmatch
    return [first, *(word for word in rest if not is_a_file(word))]


def _culprit(parts: list[Simple], line: str) -> Simple:
    """The part that the error names, or else the first that does more than look."""
    named = {word.strip("'\"`:") for word in line.split()}
    starts = [(part, part.text.split()) for part in parts]
    by_program = [part for part, words in starts if words[0] in named]
    by_flag = [part for part, words in starts if any(w[0] == "-" and w in named for w in words)]
    by_flag += [part for part in by_program if any(f"-{word}" in part.words for word in named)]
    return [*by_flag, *by_program, *(part for part in parts if not part.only_looks()), *parts][0]


def _fix(words: list[str], error: str, later: list[Run]) -> list[str] | None:
    """The next command like it that did not meet the error."""
    for run in later:
        if run.is_after_an_edit:
            break
        if run.failed or error in run.errors or not run.parts:
            continue
        tried = list(map(_means, run.parts))
        best = max(tried, key=lambda other: _likeness(words, other))
        if _likeness(words, best) >= 0.5:
            return best
    return None


def _likeness(one: list[str], other: list[str]) -> float:
    return 2 * len(set(one) & set(other)) / (len(set(one)) + len(set(other)))


def _trap(error: str, cases: list[_Case], sessions: list[list[Run]]) -> Iterator[Trap]:
    fixed = [case for case in cases if case.fix is not None]
    changed = [case.fix for case in fixed if case.fix and case.fix != case.words]
    # What passes when it is only run again is chance, or needed the user's permission.
    if len(cases) < LEAST_SESSIONS or len(changed) < max(_LEAST_FIXES, len(fixed) / 2):
        return
    fails, works = _usual([case.words for case in cases]), _usual(changed)
    is_a_remedy = any(not word.startswith(".") for word in set(fails) ^ set(works))
    if not (fails and works and is_a_remedy):
        return
    if _is_mended(fails, works, error, sessions[cases[-1].session + 1 :]):
        return
    if is_safe(" ".join(works)) and is_safe(" ".join(fails)) and error.isprintable():
        yield Trap(" ".join(fails), error, " ".join(works), len(cases), cases[-1].ts)


def _usual(commands: list[list[str]]) -> list[str]:
    """The words that most of them have, in the order of the most typical."""
    counts = Counter(word for words in commands for word in set(words))
    common = {word for word, count in counts.items() if count >= max(_USUAL * len(commands), 2)}
    typical = max(reversed(commands), key=lambda words: len(common.intersection(words)))
    return [word for word in typical if word in common]


def _is_mended(fails: list[str], works: list[str], error: str, later: list[list[Run]]) -> bool:
    remedy = set(works) - set(fails)

    def passes(run: Run) -> bool:
        typed = [set(part.text.split()) for part in run.parts]
        is_tried = any(words >= set(fails) and not words & remedy for words in typed)
        return is_tried and not run.failed and error not in run.errors

    return sum(any(map(passes, runs)) for runs in later) >= _PROOFS
