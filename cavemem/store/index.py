"""The keyword index: what goes into a row, how rows are numbered, and how they are found.

A row's number packs `project | saved explicitly | day | record id | size class`. So a project is
a range of rows, and ranking knows a record's length without reading it. In descending order the
saved knowledge comes first, and then the latest days, in whatever order they were imported.

The table keeps no copy of the text, and deletes a row by being told its words again. A change
to `indexed_text` or `row_number` therefore needs a migration that rebuilds the index.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import filterfalse, islice

from cavemem.base import clock
from cavemem.base.text import composed
from cavemem.store.database import Queries
from cavemem.store.model import CAPTURED, HIDDEN, Draft, Record

SIZE_BITS = 4
SIZE_CLASSES = 1 << SIZE_BITS
ID_BITS = 24
_DAY_SHIFT = SIZE_BITS + ID_BITS
_FIRST_DAY, _DAYS = 18_262, 1 << 14  # from 2020 to 2064; other times count as the nearest of these
_LARGE_ID_BIT = 1 << 42  # an id that needs the day's bits too; such records count as the latest
_ID_MASK, _LARGE_ID_MASK = (1 << ID_BITS) - 1, (_LARGE_ID_BIT >> SIZE_BITS) - 1
WRITTEN_BIT = 1 << 43
PROJECT_SHIFT = 44

# Scripts that put no spaces between words (or, as Korean, attach particles to them).
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
SYMBOL_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ASCII = bytes(range(128))
_CACHED_WORDS = 16_384
_SIZES = [16 * 1.6**step for step in range(SIZE_CLASSES)]
_LONGEST_IDENTIFIER = 79
_PROBED_WORDS = 50
_REBUILT_AT_ONCE = 2000
_INSERT = "INSERT INTO words (rowid, terms) VALUES (?, ?)"
JOIN_RECORDS = f"""CROSS JOIN records r ON r.id = words.rowid >> {SIZE_BITS}
                   & iif(words.rowid & {_LARGE_ID_BIT}, {_LARGE_ID_MASK}, {_ID_MASK})"""


def camel_parts(word: str) -> list[str]:
    return re.split(_HUMP, word)


@lru_cache(_CACHED_WORDS)
def _humps(word: bytes) -> str:
    if len(word) > _LONGEST_IDENTIFIER or word.isupper() or word[1:].islower():
        return ""
    parts = camel_parts(word.decode())
    return " ".join(parts) if len(parts) > 1 else ""


def indexed_text(text: str) -> str:
    """The text, with unspaced scripts split into characters and camelCase parts appended."""
    text = composed(text)
    lowered = text.lower()
    extra = [
        name for symbol, name in SYMBOL_NAMES.items() if symbol[-1] in text and symbol in lowered
    ]
    if lowered != text:
        words = text.encode("ascii", "replace").translate(_ONLY_WORDS).split()
        mixed = dict.fromkeys(filterfalse(bytes.isdigit, filterfalse(bytes.islower, words)))
        extra += filter(None, map(_humps, mixed))
    return " ".join([spaced(text), *extra])


def spaced(text: str) -> str:
    if has_unspaced(text):
        return re.sub(f"[{UNSPACED}]+", lambda run: f" {' '.join(run[0])} ", text)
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


def row_number(project: int, record: int, content: Draft | Record) -> int:
    size, length = 0, len(content.text)
    while size < SIZE_CLASSES - 1 and _SIZES[size] < length:
        size += 1
    day = min(max(content.ts // clock.DAY - _FIRST_DAY, 0), _DAYS - 1)
    number = project << PROJECT_SHIFT | record << SIZE_BITS | size
    number |= day << _DAY_SHIFT if record <= _ID_MASK else _LARGE_ID_BIT
    return number if content.kind in CAPTURED else number | WRITTEN_BIT


def row_of(record: Record) -> int:
    return row_number(record.project, record.id, record)


def record_id(row: int) -> int:
    return row >> SIZE_BITS & (_LARGE_ID_MASK if row & _LARGE_ID_BIT else _ID_MASK)


def day_of(row: int) -> int:
    """The time at which its day began, or 0 if the row does not tell."""
    return 0 if row & _LARGE_ID_BIT else (_FIRST_DAY + (row >> _DAY_SHIFT) % _DAYS) * clock.DAY


def next_day(row: int) -> int:
    """The lowest number that a row of a later day can have."""
    return (row >> _DAY_SHIFT) + 1 << _DAY_SHIFT


def rough_length(row: int) -> float:
    return _SIZES[row % SIZE_CLASSES]


class Index(Queries):
    def add(self, project: int, record: int, content: Draft | Record, terms: str = "") -> None:
        """`terms` is what `terms_of` gives, if that has been worked out already."""
        if content.kind == HIDDEN:
            return
        row = row_number(project, record, content), terms or terms_of(content)
        if self._db.unindexed is None:
            self._db.run(_INSERT, row)
        else:
            self._db.unindexed.append(row)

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
        delete = "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)"
        self._db.run(delete, (row_of(record), terms_of(record)))

    def rebuild(self, every: Iterable[Record]) -> None:
        self._flush()
        self._db.run("INSERT INTO words (words) VALUES ('delete-all')")
        rows = ((row_of(one), terms_of(one)) for one in every if one.kind != HIDDEN)
        while batch := sorted(islice(rows, _REBUILT_AT_ONCE)):
            self._db.run_many(_INSERT, batch)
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


def terms_of(content: Draft | Record) -> str:
    return indexed_text(f"{content.text}\n{content.topic}" if content.topic else content.text)
