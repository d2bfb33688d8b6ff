"""Claude Code's auto memory: a folder for each project, with an index and a file for each topic."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from cavemem.plugin import OwnNote, Target, items_in, markdown_in
from cavemem.plugin.events import inner, string
from cavemem.plugin.reading import document, entries
from cavemem_claude_code import places

_FRONT_MATTER = r"(?s)\A---\n.*?\n---\n"
_FIRST_ENTRIES = 20


def read(target: Target, folders: Sequence[str]) -> Iterator[OwnNote]:
    base = places.folder(target)
    for memory in sorted(base.glob("projects/*/memory")):
        files = sorted(memory.glob("*.md"))
        folder = _project_of(memory.parent, target, folders) if files else ""
        for path in files:
            yield from _notes(path, folder)
    moved = string(document(base / "settings.json"), "autoMemoryDirectory")
    if moved:  # all projects then share it
        shared = target.home / moved.removeprefix("~/")
        yield from (note for path in sorted(shared.glob("*.md")) for note in _notes(path, ""))


def _notes(path: Path, folder: str) -> Iterator[OwnNote]:
    text = markdown_in(path)
    if path.name == "MEMORY.md":
        yield from (OwnNote(item, path, folder) for item in items_in(text))
    else:
        yield OwnNote(re.sub(_FRONT_MATTER, "", text).strip(), path, folder, is_whole_file=True)


def _project_of(named: Path, target: Target, folders: Sequence[str]) -> str:
    """The folder's name is the project's path with dashes, which cannot be read back."""

    def fitting(candidates: Sequence[str]) -> set[str]:
        return {one for one in candidates if re.sub(r"[^A-Za-z0-9]", "-", one) == named.name}

    found = fitting(folders)
    if not found:
        state = document(target.folder("CLAUDE_CONFIG_DIR", target.home) / ".claude.json")
        found = fitting(list(inner(state, "projects")))
    for transcript in named.glob("*.jsonl"):
        if found:
            break
        first = islice(entries(transcript), _FIRST_ENTRIES)
        found = fitting([string(entry or {}, "cwd") for _, entry in first])
    return found.pop() if len(found) == 1 else ""
