"""The project card, as a briefing tells it."""

import os
from contextlib import suppress

from cavemem.base.text import decoded, printable
from cavemem.context.budget import Context
from cavemem.store import Store
from cavemem.store.model import CARD
from cavemem.work.choosing import Reader

_MAX_BYTES = 600
_MAX_LINES = 50
_HEADING = "## What has worked in this project"
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".cursorrules")
_READ_BYTES = 200_000


def tell(store: Store, reader: Reader) -> Context:
    """The lines with the most sessions behind them, apart from what the repository itself says."""
    is_wanted = store.home.settings["context.card"]
    found = store.knowledge.current(reader.project, [CARD], _MAX_LINES) if is_wanted else []
    said = _instructions(reader.worktree) if found else ""
    room, lines = _MAX_BYTES - len(_HEADING), {}
    for record in sorted(found, key=lambda record: -record.details.seen):
        about = record.details.attributes
        line = printable(f"\n- {about['brief']} (#{record.id})")
        if f" {_words(about['gist'])} " not in said and len(line.encode()) <= room:
            lines[record.id] = line
            room -= len(line.encode())
    ordered = sorted(lines.values(), key=lambda line: line.startswith("\n- `"))  # traps last
    return Context(_HEADING + "".join(ordered), tuple(lines)) if lines else Context()


def _instructions(worktree: str) -> str:
    texts = []
    for name in (*_INSTRUCTIONS, ".github/copilot-instructions.md"):
        path = os.path.join(worktree, name)
        if os.path.isfile(path):
            with suppress(OSError), open(path, "rb") as file:
                texts.append(decoded(file.read(_READ_BYTES)))
    return f" {_words(' '.join(texts))} "


def _words(text: str) -> str:
    return " ".join(word.rstrip(".,") for word in text.replace("`", " ").replace('"', " ").split())
