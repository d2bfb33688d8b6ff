"""What an agent has written down in its own memory files."""

from pathlib import Path
from typing import NamedTuple

from cavemem.base.text import decoded

_MAX_BYTES = 1 << 20


class OwnNote(NamedTuple):
    text: str
    file: Path
    folder: str = ""  # of its project; empty if it is global, or the project is not known
    is_whole_file: bool = False  # then it is the same note after an edit


def markdown_in(path: Path) -> str:
    with path.open("rb") as file:
        return decoded(file.read(_MAX_BYTES)).replace("\r\n", "\n")


def items_in(markdown: str) -> list[str]:
    """Its list items and paragraphs, without headings and lines that only link to another file."""
    items = [""]
    for line in markdown.split("\n"):
        is_index = line.startswith(("- [", "* [")) and ".md)" in line
        if not line.strip() or line.startswith("#") or is_index:
            items.append("")
        elif line.startswith(("- ", "* ")):
            items.append(line[2:].strip())
        else:
            items[-1] = f"{items[-1]} {line.strip()}".strip()
    return list(filter(None, items))
