"""Codex's memories: one file for all projects, in blocks that each name their folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from cavemem.plugin import OwnNote, items_in, markdown_in

_LASTING = ("user preferences", "reusable knowledge", "failures")
_FOLDER = r"(?m)^\W*applies_to:.*?cwd=\s*[`\"']?([^;`\"\n]+)"


def read(path: Path) -> Iterator[OwnNote]:
    if not path.is_file():
        return
    for block in re.split(r"(?m)^# ", markdown_in(path)):
        named = re.search(_FOLDER, block)
        folder = named[1].strip(" '") if named else ""
        for section in re.split(r"(?m)^## ", block)[1:]:
            heading, _, body = section.partition("\n")
            if heading.lower().startswith(_LASTING):
                yield from (OwnNote(item, path, folder) for item in items_in(body))
