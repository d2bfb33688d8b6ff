"""The keyword index: what goes into a row, and how rows are numbered.

A row's number packs `project | written on purpose | record id | size class`. So a project is a
range of rows, its written knowledge comes first in descending order, and ranking knows a
record's length without reading it.

The table keeps no copy of the text, and deletes a row by being told its words again. A change
to `indexed_text` or `row_number` therefore needs a migration that rebuilds the index.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable

from cavemem.store.database import Database
from cavemem.store.model import CAPTURED, Draft, Record

SIZE_BITS = 4
ID_MASK = (1 << 39) - 1
WRITTEN_BIT = 1 << 43
PROJECT_SHIFT = 44

# Scripts that put no spaces between words (or, as Korean, attach particles to them).
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
SYMBOL_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_SIZES = [16 * 1.6**step for step in range(1 << SIZE_BITS)]


def camel_parts(word: str) -> list[str]:
    return re.split(_HUMP, word)


def indexed_text(text: str) -> str:
    """The text, with unspaced scripts split into characters and camelCase parts appended."""
    lowered = text.lower()
    extra = [name for symbol, name in SYMBOL_NAMES.items() if symbol in lowered]
    if lowered != text:
        for word in re.findall(r"[A-Za-z0-9]+", text):
            if len(word) < 80 and not (word[1:].islower() or word.isupper() or word.isdigit()):
                parts = camel_parts(word)
                extra += parts if len(parts) > 1 else ()
    if has_unspaced(text):
        text = re.sub(f"([{UNSPACED}])", r" \1 ", text)
    return " ".join([text, *extra])


def has_unspaced(text: str) -> bool:
    """A cheap test first: the full character class takes a millisecond to compile."""
    return not text.isascii() and any(
        "\u0e00" <= c < "\u0f00" or "\u3040" <= c < "\ufb00" or c >= "\U00020000" for c in set(text)
    )


def row_number(project: int, kind: str, record: int, length: int) -> int:
    size = bisect_left(_SIZES, length, hi=len(_SIZES) - 1)
    written = 0 if kind in CAPTURED else WRITTEN_BIT
    return project << PROJECT_SHIFT | written | record << SIZE_BITS | size


def row_of(record: Record) -> int:
    return row_number(record.project, record.kind, record.id, len(record.text))


def record_id(row: int) -> int:
    return row >> SIZE_BITS & ID_MASK


def rough_length(row: int) -> float:
    return _SIZES[row & (1 << SIZE_BITS) - 1]


def add(db: Database, project: int, record: int, content: Draft | Record) -> None:
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", _row(project, record, content))


def remove(db: Database, record: Record) -> None:
    delete = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
    db.execute(delete, _row(record.project, record.id, record))


def holds(db: Database, record: Record) -> bool:
    """Whether its first plain word finds it."""
    word = next(
        (word for word in record.text[:500].split() if word.isascii() and word.isalnum()), None
    )
    query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
    return not word or db.execute(query, (f'"{word}"', row_of(record))).fetchone() is not None


def rebuild(db: Database, every: Iterable[Record]) -> None:
    db.execute("INSERT INTO words (words) VALUES ('delete-all')")
    for record in every:
        add(db, record.project, record.id, record)
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def _row(project: int, record: int, content: Draft | Record) -> tuple[int, str]:
    text = f"{content.text}\n{content.topic}" if content.topic else content.text
    return row_number(project, content.kind, record, len(content.text)), indexed_text(text)
