"""Recognising a secret after its file has changed or gone, without keeping it.

A fingerprint is a salted scrypt digest, so each guess costs tens of milliseconds. A hook cannot pay
that for every word, so the secret's outline is kept too: where it has letters, digits and marks.
A short secret or one of letters alone gets none. The first could be guessed all the same, and
ordinary text has the outline of the second.
"""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SHORTEST = 12
_MAX_TRIED = 6  # words of one text that have a fingerprint's outline
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_OUTLINE = bytes.maketrans(_LETTERS + _LETTERS.upper() + b"0123456789", b"a" * 52 + b"9" * 10)


class Fingerprint(NamedTuple):
    outline: str
    salt: str
    digest: str


def outline(text: str) -> str:
    """It is as long as the text."""
    return text.encode("ascii", "replace").translate(_OUTLINE).decode()


def can_have_one(secret: str) -> bool:
    return len(secret) >= _SHORTEST and bool(outline(secret).strip("a "))


def of(secret: str) -> Fingerprint:
    salt = os.urandom(16).hex()
    return Fingerprint(outline(secret), salt, _digest(secret, salt))


def secrets_in(text: str, fingerprints: Iterable[Fingerprint], tried: dict[str, bool]) -> set[str]:
    """`tried` keeps the verdicts from one call to the next."""
    shape, found, allowance = outline(text), set(), _MAX_TRIED
    for fingerprint in fingerprints:
        for word in _fitting(text, shape, fingerprint.outline):
            if word not in tried and allowance:
                allowance -= 1
                tried[word] = _digest(word, fingerprint.salt) == fingerprint.digest
            if tried.get(word):
                found.add(word)
    return found


def _fitting(text: str, shape: str, wanted: str) -> Iterator[str]:
    start = shape.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        if not (shape[start - 1 : start].isalnum() or shape[end : end + 1].isalnum()):
            yield text[start:end]
        start = shape.find(wanted, end)


def _digest(secret: str, salt: str) -> str:
    from hashlib import scrypt

    data = secret.encode(errors="replace")
    return scrypt(data, salt=bytes.fromhex(salt), n=2**14, r=8, p=1, dklen=8).hex()
