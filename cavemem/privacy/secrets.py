"""Finding and masking credentials.

There are three ways to find one: by its place in a known form (`rules`), by its own shape
(`token_rules`, `unknown_tokens`), and by the name that it is given (`assignments`).

These rules are not a plugin, so that no failure to load one can switch them off.

Loading code and compiling a pattern cost a hook more than running them, so each waits for a plain
word that most text lacks. All of it must take linear time: a pattern's repeats are bounded, or
cannot start twice in one run of characters.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cavemem.base.settings import Settings
from cavemem.plugin import codecs
from cavemem.privacy import rules
from cavemem.privacy.rules import Found, Rule

MASK = "[redacted "
RULES_VERSION = 3  # raise it when the rules improve, and doctor checks stored records again
_SHORTEST = 8  # characters of a text that can hold both a secret and a sign of it
_LONG_WORD = b"x" * 16
_PREFIX_REACH = 50  # from a vendor's prefix or address to the long word of its token
_CAPITALS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_WORD_CHARACTERS = _CAPITALS + _CAPITALS.lower() + b"0123456789_-"
_SPACED = bytes(byte if byte in _WORD_CHARACTERS else ord(" ") for byte in range(256)).lower()
_OUTLINE = b"x" * ord(" ") + b" " + b"x" * (255 - ord(" "))
_NAME_CUES = b"pass pw secret token key cred auth psk mnemonic".split()
# What may follow a cue in small letters. Without this, "passed" and "author" would count.
_SEQUELS = tuple(b"wor wd phrase code d s ential oriz token key".split())
_PASSWORD_WORDS = {b"password", b"passphrase", b"passcode"}
_SSN_WORDS = {b"ssn", b"social"}
_NUMBERS = bytes.maketrans(b"012345678-", b"999999999 ")
_IDENTITY_SHAPES = (b"9" * 14, b"9999 9999 9999 9999", b"9999 999999 9999", b"999 99 9999")
_CACHED_WORDS = 4096
_IN_CONTEXT = rules.by_words(rules.IN_CONTEXT)
_RULE_CUES = set().union(*(cues for cues, _ in _IN_CONTEXT))
_WORDS_THAT_COUNT = _RULE_CUES | _PASSWORD_WORDS | _SSN_WORDS


class AddedPattern(NamedTuple):
    kind: str
    cue: str  # the pattern is tried only on text that holds this
    pattern: str


def added_patterns(settings: Settings) -> list[AddedPattern]:
    users = [AddedPattern("secret", "", pattern) for pattern in settings["privacy.secretPatterns"]]
    of_plugins = codecs.secret_patterns(os.path.dirname(settings.path))
    return users + [AddedPattern(*one) for one in of_plugins]


def mask(text: str, added: Sequence[AddedPattern] = ()) -> str:
    """Replace each secret with `[redacted KIND]`. `added` are the user's and the plugins'."""
    found = list(find(text, added))
    if not found:
        return text
    parts = []
    position = 0
    # The sort is stable, so of two findings at one place, the earlier rule names the kind.
    for start, end, kind in sorted(found, key=lambda one: one.start):
        if start >= position:
            parts += [text[position:start], f"{MASK}{kind}]"]
        position = max(position, end)
    return "".join(parts) + text[position:]


def kind_in(text: str, added: Sequence[AddedPattern] = ()) -> str:
    """What sort of secret the text holds, if any."""
    for found in find(text, added):
        return "password or key" if found.kind == "secret" else found.kind
    return ""


def is_named_secret(name: str, value: str) -> bool:
    """Whether a field of this name makes its value a secret."""
    if not _has_a_cue(name):
        return False
    from cavemem.privacy import names, values

    return values.is_secret(value, names.strength(name), is_literal=True)


@lru_cache(_CACHED_WORDS)
def _has_a_cue(name: str) -> bool:
    lowered = name.lower().encode("ascii", "replace")
    return any(cue in lowered for cue in _NAME_CUES)


def find(text: str, added: Sequence[AddedPattern] = ()) -> Iterator[Found]:
    """The findings may overlap, and are in no order."""
    if MASK in text:  # a mask is no secret, and the kind that it names is no sign of one
        text = re.sub(r"\[redacted [\w -]{1,40}\]", lambda old: "*" * len(old[0]), text)
    if len(text) >= _SHORTEST:
        yield from _by_our_rules(text)
    for one in added:
        if one.cue in text:
            yield from _by_added_pattern(text, one)


def _by_our_rules(text: str) -> Iterator[Found]:
    text = text.replace("\\\r\n", " \\\n")  # a continued line, as the rules know it
    # Only the words, in small letters and at their positions in the text.
    spaced = text.encode("ascii", "replace").translate(_SPACED) + b" "
    every_word = spaced.split()
    words = _WORDS_THAT_COUNT.intersection(every_word)
    outline = spaced.translate(_OUTLINE)
    if _LONG_WORD in outline:
        yield from _by_shape(text, outline, every_word)
    if "@" in text and "://" in text:
        yield from rules.IN_URLS.find(text)
    if not text.isascii() and any(map(text.__contains__, rules.IN_OTHER_SCRIPTS.cues.split())):
        yield from rules.IN_OTHER_SCRIPTS.find(text)
    if not _RULE_CUES.isdisjoint(words):
        yield from _by_rules(_IN_CONTEXT, text, words)
    yield from _by_name(text, spaced)
    if not _PASSWORD_WORDS.isdisjoint(words) and any(
        verb in text for verb in (" is", " was", "'s ", " to ")
    ):
        from cavemem.privacy import announcements

        yield from announcements.find(text)
    numbers = spaced.translate(_NUMBERS)
    if any(shape in numbers for shape in _IDENTITY_SHAPES) or not _SSN_WORDS.isdisjoint(words):
        from cavemem.privacy import identity

        yield from identity.find(text)


def _by_rules(
    table: list[tuple[set[bytes], Rule]], text: str, words: set[bytes]
) -> Iterator[Found]:
    for cues, rule in table if words else ():
        if not cues.isdisjoint(words):
            yield from rule.find(text)


def _by_shape(text: str, outline: bytes, words: list[bytes]) -> Iterator[Found]:
    odd = [(start, end) for start, end in _long_words(outline) if _may_be_random(text[start:end])]
    if not odd:
        return
    from cavemem.privacy import token_rules, unknown_tokens

    around = " ".join(
        {
            text[max(start - _PREFIX_REACH, 0) : end + 1]
            for start, end in odd
            if not _is_an_id(text, start, end)
        }
    )
    for rule in token_rules.cued_by(around):
        yield from rule.find(text)
    yield from _by_rules(token_rules.BY_WORDS, text, token_rules.WORD_CUES.intersection(words))
    yield from unknown_tokens.find(text, odd)


def _is_an_id(text: str, start: int, end: int) -> bool:
    """A hash or a UUID that stands alone, and so has no vendor's prefix."""
    if text[start - 1] in "=/." or "-" in text[start : start + 8]:
        return False
    return not text[start:end].strip("0123456789abcdef-")


def _long_words(outline: bytes) -> Iterator[tuple[int, int]]:
    start = outline.find(_LONG_WORD)
    while start >= 0:
        end = outline.index(b" ", start)
        yield start, end
        start = outline.find(_LONG_WORD, end)


@lru_cache(_CACHED_WORDS)
def _may_be_random(word: str) -> bool:
    """A quick test that most long identifiers fail."""
    letters = word.encode().translate(None, b"_-")
    longest = max(map(len, word.replace("-", "_").split("_")))
    if letters.isdigit() or (letters.isalpha() and (letters.isupper() or letters.islower())):
        return longest >= len(_LONG_WORD)
    if letters.isalpha() and longest < 2 * len(_LONG_WORD):
        small = letters.translate(None, _CAPITALS)
        if 6 * len(small) > 5 * len(letters):  # under a sixth are capitals
            return False
    from cavemem.privacy import values

    return not values.is_wordlike(word)


def _by_name(text: str, spaced: bytes) -> Iterator[Found]:
    spans = set()
    for cue in _NAME_CUES:
        at = spaced.find(cue)
        while at >= 0:
            after = at + len(cue)
            if spaced.startswith(_SEQUELS, after) or not text[after : after + 1].islower():
                after = spaced.index(b" ", at)
                spans.add((spaced.rfind(b" ", 0, at) + 1, after))
            at = spaced.find(cue, after)
    if spans:
        from cavemem.privacy import assignments

        yield from assignments.find(text, sorted(spans))


def _by_added_pattern(text: str, added: AddedPattern) -> Iterator[Found]:
    for match in re.finditer(added.pattern, text):
        group = "secret" if match.groupdict().get("secret") else 0
        if match[group].strip("*"):
            yield Found(*match.span(group), added.kind)
