"""From any text to search terms. No word of the user's is ever read as FTS5 syntax."""

import re
from typing import NamedTuple

from cavemem.base.text import composed, well_formed
from cavemem.store.index import SYMBOL_NAMES, UNSPACED, camel_parts, has_unspaced

MAX_CHARACTERS = 4000
MAX_TERMS = 48
_SHORTEST_STEM = 3
_MAX_IDENTIFIER_PARTS = 8

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did do does doing don each for from had has have having he her here hers him his
    how i if in into is it its just let ll m me more most my no nor not of off on once only or other
    our ours out over own please re s same she should so some such t than that the their them then
    there these they this those through to too under until up us ve very was we were what when where
    which while who whom whose why will with would you your yours today yesterday""".split()
)
_ASCII_MARKS = r"\x00-/:-@\[-`{-\x7f"
_OTHER_MARKS = "\x80-\xbf\u2000-\u2bff\u3000-\u303f\ufe0f\ufffd\uff01-\uff0f\uff1a-\uff20"
_SUFFIXES = ("ations", "ation", "ings", "ing", "ies", "ied", "ers", "ed", "es", "ly", "s", "y", "e")


class Term(NamedTuple):
    words: str  # one word, or several that must be adjacent
    bonus: bool = False  # restates other terms: it lifts a hit, and is not missed when absent

    @property
    def match(self) -> str:
        return '"' + self.words.replace('"', " ") + '"'

    @property
    def root(self) -> str:
        """What the term's inflections start with, to find it in lower-cased text."""
        if not self.words.isascii():
            return self.words.replace(" ", "")
        for suffix in _SUFFIXES:
            if self.words.endswith(suffix) and len(self.words) - len(suffix) >= _SHORTEST_STEM:
                stem = self.words[: -len(suffix)]
                if len(stem) > _SHORTEST_STEM and stem[-1] == stem[-2]:  # "stopped"
                    return stem[:-1]
                return stem
        return self.words


def terms(query: str, fallback: bool = True) -> list[Term]:
    """Without stop words, unless `fallback` is set and there is nothing else."""
    query = composed(well_formed(query[:MAX_CHARACTERS]))
    plain: list[str] = []
    bonus = [name for symbol, name in SYMBOL_NAMES.items() if symbol in query.lower()]
    if has_unspaced(query):
        for run in re.findall(f"[{UNSPACED}]+", query):
            plain += [" ".join(run[at : at + 2]) for at in range(max(len(run) - 1, 1))]
        query = re.sub(f"[{UNSPACED}]+", " ", query)
    word = "[A-Za-z0-9]+"  # much quicker to compile than the full pattern
    if not query.isascii():
        word = f"[^{_ASCII_MARKS}{_OTHER_MARKS}]+"
    for chunk in query.split():
        parts: list[str] = []
        for found in re.findall(word, chunk):
            humps = [found]
            if not found[1:].islower():
                humps = camel_parts(found)
            if len(humps) > 1:
                bonus.append(found.lower())
            parts += [hump.lower() for hump in humps]
        plain += parts
        is_contraction = "'" in chunk or "’" in chunk
        if 1 < len(parts) <= _MAX_IDENTIFIER_PARTS and not is_contraction:  # an identifier or path
            bonus += [" ".join(parts), "".join(parts)]
    telling = [word for word in plain if word not in STOP_WORDS]
    if fallback and not telling:
        telling = plain
    chosen = [Term(words) for words in dict.fromkeys(telling)]
    chosen += [Term(words, bonus=True) for words in dict.fromkeys(bonus) if words not in telling]
    return chosen[:MAX_TERMS]
