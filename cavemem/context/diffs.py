"""Showing a stored edit as a diff.

An edit's text holds a patch, a whole file, or the old text after `- ` and the new after `+ `.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from cavemem.store.model import Record
from cavemem.store.steps import Edit

_KINDS = {"+": "added", "-": "removed", " ": "same"}
_PATCH_STARTS = ("*** ", "@@", "--- ", "diff --git", "Index: ")
_HEADINGS = (*_PATCH_STARTS, "+++ ")
_GAP = r"\[… [\d,]+ characters left out …\]"


class DiffLine(NamedTuple):
    kind: str
    text: str


def of_edit(record: Record) -> list[DiffLine]:
    call = record.details.call
    if call is None or not isinstance(call.step, Edit):
        return []
    return lines(record.input.partition("\n")[2], call.step.whole, "multi" in call.tool.lower())


def lines(change: str, is_whole_file: bool, several: bool) -> list[DiffLine]:
    """`several` says that the tool makes more than one replacement in a call."""
    if not change:
        return []
    if change.startswith("*** ") or (change.startswith(_PATCH_STARTS) and not is_whole_file):
        return list(_of_patch(change))
    if is_whole_file or not change.startswith(("- ", "+ ")):
        return _marked("added", change.split("\n"))
    # In a single replacement, a later line that starts with a dash is an item of a list.
    replacements = re.split(r"\n(?=- )", change) if several else [change]
    return [line for replacement in replacements for line in _of_replacement(replacement)]


def _of_patch(patch: str) -> Iterator[DiffLine]:
    # Where no file is named, "--- x" is the removal of the line "-- x".
    headings = ("@@",) if patch.startswith("@@") else _HEADINGS
    for line in patch.split("\n"):
        if line.startswith(headings) or re.fullmatch(_GAP, line):
            yield DiffLine("heading", line.removeprefix("*** "))
        elif line[:1] in _KINDS:
            yield DiffLine(_KINDS[line[0]], line[1:])
        else:
            yield DiffLine("same", line)


def _of_replacement(text: str) -> Iterator[DiffLine]:
    before, has_new, after = f"\n{text}".partition("\n+ ")
    old = before.removeprefix("\n- ").split("\n") if before else []
    new = after.split("\n") if has_new else []
    gaps = [number for number, line in enumerate(old) if re.fullmatch(_GAP, line)]
    if gaps and not has_new:  # the start of the new text was in the part that was left out
        yield from _marked("removed", old[: gaps[0] + 1])
        yield from _marked("unknown", old[gaps[0] + 1 :])
        return
    for change, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            yield from _marked("same", new[start:end])
        else:
            yield from _marked("removed", old[old_start:old_end])
            yield from _marked("added", new[start:end])


def _marked(kind: str, texts: list[str]) -> list[DiffLine]:
    return [DiffLine("heading" if re.fullmatch(_GAP, text) else kind, text) for text in texts]
