"""The keyword index: what goes into a row, how rows are numbered, and how they are found.

A row's number packs `project | saved explicitly | record id | size class`. So a project is a
range of rows, its saved knowledge comes first in descending order, and ranking knows a record's
length without reading it.

The table keeps no copy of the text, and deletes a row by being told its words again. A change
to `indexed_text` or `row_number` therefore needs a migration that rebuilds the index.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, filterfalse

from cavemem.base.text import composed
from cavemem.store.database import Queries
from cavemem.store.model import CAPTURED, HIDDEN, Draft, Record

SIZE_BITS = 4
SIZE_CLASSES = 1 << SIZE_BITS
ID_MASK = (1 << 39) - 1
WRITTEN_BIT = 1 << 43
PROJECT_SHIFT = 44

# Scripts that put no spaces between words (or, as Korean, attach particles to them).
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
SYMBOL_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ASCII = bytes(range(128))
_CACHED_WORDS = 4096
_SIZES = [16 * 1.6**step for step in range(SIZE_CLASSES)]
_LONGEST_IDENTIFIER = 79
_PROBED_WORDS = 50
_INSERT = "INSERT INTO words (rowid, text) VALUES (?, ?)"
JOIN_RECORDS = f"CROSS JOIN records r ON r.id = words.rowid >> {SIZE_BITS} & {ID_MASK}"


def camel_parts(word: str) -> list[str]:
    return re.split(_HUMP, word)


@lru_cache(_CACHED_WORDS)
def _humps(word: str) -> list[str]:
    if len(word) > _LONGEST_IDENTIFIER or word.isupper() or word.isdigit() or word[1:].islower():
        return []
    parts = camel_parts(word)
    return parts if len(parts) > 1 else []


def indexed_text(text: str) -> str:
    """The text, with unspaced scripts split into characters and camelCase parts appended."""
    text = composed(text)
    lowered = text.lower()
    extra = [name for symbol, name in SYMBOL_NAMES.items() if symbol in lowered]
    if lowered != text:
        words = text.encode("ascii", "replace").translate(_ONLY_WORDS).decode().split()
        extra += chain.from_iterable(map(_humps, filterfalse(str.islower, words)))
    return " ".join([spaced(text), *extra])


def spaced(text: str) -> str:
    if has_unspaced(text):
        return re.sub(f"([{UNSPACED}])", r" \1 ", text)
    return text


def has_unspaced(text: str) -> bool:
    """A cheap test first: the full character class takes a millisecond to compile."""
    if text.isascii():
        return False
    others = text.encode(errors="replace").translate(None, _ASCII).decode()
    return any(
        "\u0e00" <= c < "\u0f00" or "\u3040" <= c < "\ufb00" or c >= "\U00020000"
        for c in set(others)
    )


def row_number(project: int, kind: str, record: int, length: int) -> int:
    size = 0
    while size < SIZE_CLASSES - 1 and _SIZES[size] < length:
        size += 1
    number = project << PROJECT_SHIFT | record << SIZE_BITS | size
    if kind not in CAPTURED:
        number |= WRITTEN_BIT
    return number


def row_of(record: Record) -> int:
    return row_number(record.project, record.kind, record.id, len(record.text))


def record_id(row: int) -> int:
    return row >> SIZE_BITS & ID_MASK


def rough_length(row: int) -> float:
    return _SIZES[row % SIZE_CLASSES]


class Index(Queries):
    def add(self, project: int, record: int, content: Draft | Record) -> None:
        if content.kind == HIDDEN:
            return
        if self._db.unindexed is None:
            self._db.run(_INSERT, _row(project, record, content))
        else:
            self._db.unindexed.append(_row(project, record, content))

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Inside a transaction: index the new records together at the end, and not before.

        FTS5 writes a segment whenever a statement on another table comes between two rows.
        """
        self._db.unindexed = []
        try:
            yield
            self._flush()
        finally:
            self._db.unindexed = None

    def _flush(self) -> None:
        if self._db.unindexed:
            self._db.run_many(_INSERT, sorted(self._db.unindexed))
            self._db.unindexed.clear()

    def remove(self, record: Record) -> None:
        if record.kind == HIDDEN:
            return
        self._flush()
        delete = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
        self._db.run(delete, _row(record.project, record.id, record))

    def rebuild(self, every: Iterable[Record]) -> None:
        self._flush()
        self._db.run("INSERT INTO words (words) VALUES ('delete-all')")
        for record in every:
            self.add(record.project, record.id, record)
        self.optimize()

    def optimize(self) -> None:
        """Merge the index's segments, which also drops the words of deleted rows."""
        self._db.run("INSERT INTO words (words) VALUES ('optimize')")

    def holds(self, record: Record) -> bool:
        """Whether the record's first plain word finds it."""
        query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
        for word in record.text.split()[:_PROBED_WORDS]:
            if word.isascii() and word.isalnum() and record.kind != HIDDEN:
                return self._db.exists(query, (f'"{word}"', row_of(record)))
        return True

    def occurs_in_a_source(self, expression: str) -> bool:
        """Whether a record matches that is neither a summary nor derived from others."""
        query = f"""SELECT 1 FROM words {JOIN_RECORDS} WHERE words MATCH ? AND r.kind != 'summary'
                    AND json_extract(r.fields, '$.derived') IS NULL"""
        return self._db.exists(query, (expression,))


def _row(project: int, record: int, content: Draft | Record) -> tuple[int, str]:
    text = content.text
    if content.topic:
        text += f"\n{content.topic}"
    return row_number(project, content.kind, record, len(content.text)), indexed_text(text)
