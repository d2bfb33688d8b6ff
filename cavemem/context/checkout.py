"""Which of a task's work, done on another machine, has not reached this checkout."""

import os
from typing import NamedTuple

from cavemem.context import diffs, staleness
from cavemem.privacy.secrets import MASK
from cavemem.store import Store
from cavemem.store.model import Record
from cavemem.work import git_status
from cavemem.work.facts import Quote, Work

_MAX_FILES = 40
_MAX_BYTES = 1 << 21
_TELLING_LINE = 8  # characters; a brace or an `else` is in any version of a file
_SHORTEST_HASH = 7


class Missing(NamedTuple):
    commits: tuple[Quote, ...] = ()
    files: tuple[str, ...] = ()
    # Changed by commands and not committed, so they cannot be compared.
    unknown: tuple[str, ...] = ()


def missing(store: Store, work: Work, sessions: set[str], worktree: str) -> Missing:
    """Of what these sessions did."""
    if not os.path.isdir(worktree):
        return Missing()
    commits = [commit for commit in work.commits if not commit.text.startswith("pull request ")]
    last_commit = max((commit.record for commit in commits), default=0)
    paths = [path for path in work.files() if _may_read(store, path, worktree)][:_MAX_FILES]
    ids = {*(work.changed[path] for path in paths), *(commit.record for commit in commits)}
    theirs = {one.id: one for one in store.records.by_ids(ids) if one.session in sessions}
    commits = [commit for commit in commits if commit.record in theirs]
    files, unknown = [], []
    for path in paths:
        edit = theirs.get(work.changed[path])
        is_here = edit and _is_here(store, edit, path, worktree)
        if is_here is False:
            files.append(path)
        elif edit and is_here is None and edit.id > last_commit:
            unknown.append(path)
    return Missing(_not_in_history(commits, worktree), tuple(files), tuple(unknown))


def _may_read(store: Store, path: str, worktree: str) -> bool:
    """The name comes from another machine, or from a colleague."""
    real = os.path.realpath(os.path.join(worktree, path))
    return real.startswith(worktree + os.sep) and not store.gate.exclusions.covers(path, worktree)


def _not_in_history(commits: list[Quote], worktree: str) -> tuple[Quote, ...]:
    """A commit that was rebased keeps only its subject."""
    history = git_status.history(worktree) if commits else None
    if history is None:
        return ()
    return tuple(c for c in commits if not any(_is_same(c.text, *known) for known in history))


def _is_same(commit: str, hash_: str, subject: str) -> bool:
    """`commit` is a short hash and a subject, or only a subject. Either may have been cut."""
    start, _, rest = commit.partition(" ")
    if len(start) >= _SHORTEST_HASH and hash_.startswith(start):
        return True
    if commit.endswith("…"):
        return subject.startswith((rest[:-1] or commit, commit[:-1]))
    return subject in (rest, commit)


def _is_here(store: Store, edit: Record, path: str, worktree: str) -> bool | None:
    """None if that cannot be told."""
    there = edit.details.hashes.get(path)
    if there and there == staleness.hashes([path], worktree, store.gate.exclusions).get(path):
        return True
    if edit.is_shared_task:  # it has a hash for each file that was not committed
        return not there
    text = _squeezed_file(os.path.join(worktree, path))
    if text is None:
        return f"Delete File: {path}" in edit.text
    old, new = (_changed_lines(edit, path, kind) for kind in ("removed", "added"))
    # Line endings, a formatter or a later change may have altered some lines, so most must match.
    added = [line for line in new if not any(line in other for other in old)]
    if added:
        return 2 * sum(line in text for line in added) > len(added)
    if old - new:
        return not all(line in text for line in old - new)
    return None


def _changed_lines(edit: Record, path: str, kind: str) -> set[str]:
    found = set()
    is_this_file = True
    for line in diffs.of_edit(edit):
        if line.kind == "heading" and " File: " in line.text:
            is_this_file = line.text.replace("\\", "/").endswith(path)
        elif is_this_file and line.kind == kind and MASK not in line.text:
            found.add(_squeezed(line.text))
    telling = {line for line in found if len(line) >= _TELLING_LINE}
    return telling or found - {""}


def _squeezed_file(path: str) -> str | None:
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return _squeezed(file.read(_MAX_BYTES).decode(errors="replace"))
    except OSError:
        pass
    return None


def _squeezed(text: str) -> str:
    return "".join(text.split())
