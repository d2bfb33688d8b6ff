"""Recognising forgotten text in a sentence, a line of the log or a broken file."""

import re
from functools import cached_property

from cavemem.search.query import STOP_WORDS
from cavemem.store import Store
from cavemem.store.index import spaced
from cavemem.store.model import Record

_RUN = 4  # words in a row that count as a quotation
_SHORTEST_WORD = 4  # letters of a word that can give a record away by itself
_MAX_CHARACTERS = 5_000_000


class Traces:
    """What gives away the records that have just been deleted."""

    def __init__(self, store: Store, records: list[Record], phrase: str = "") -> None:
        """`phrase` is a text or an id that the user asked to forget."""
        self._store = store
        self._records = records
        self.phrase = phrase
        self.uuids = {record.uuid for record in records}

    def are_quoted_in(self, text: str) -> bool:
        if self.phrase and self.phrase.casefold() in text.casefold():
            return True
        if self._is_too_much:  # to look for, so anything may hold some of it
            return True
        words = _words(text)
        return any(not runs.isdisjoint(_runs(words, length)) for length, runs in self._runs.items())

    def show_in(self, text: str) -> bool:
        """Whether the text quotes them, or has a word of theirs that no other record has."""
        if self.are_quoted_in(text):
            return True
        shared = self._vocabulary.intersection(_words(text))
        return any(not self._store.index.occurs_in_a_source(f'"{word}"') for word in shared)

    @cached_property
    def _is_too_much(self) -> bool:
        return sum(len(record.text) for record in self._records) > _MAX_CHARACTERS

    @cached_property
    def _runs(self) -> dict[int, set[tuple[str, ...]]]:
        """By their length, which is less than usual for a record of two or three words."""
        found: dict[int, set[tuple[str, ...]]] = {}
        for words in (_words(record.text) for record in self._records):
            length = min(len(words), _RUN)
            if length > 1:
                found.setdefault(length, set()).update(_runs(words, length))
        return found

    @cached_property
    def _vocabulary(self) -> set[str]:
        words = {word for record in self._records for word in _words(record.text)}
        return {word for word in words if len(word) >= _SHORTEST_WORD} - STOP_WORDS


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", spaced(text).casefold())


def _runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}
