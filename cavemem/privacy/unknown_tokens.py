"""Random-looking words of no known shape, where their surroundings suggest a secret.

Hexadecimal words and UUIDs never count here: far more of them are hashes and ids.
"""

import re
from collections.abc import Iterator

from cavemem.privacy import values
from cavemem.privacy.rules import Found

_WORD = r"(?<![\w+/-])[A-Za-z0-9+/_-]{20,}+={0,2}"
_REACH = 80  # characters before a word that can tell what it is
_MAX_UNANNOUNCED = 200  # a longer word on its own is more likely encoded data
_MIN_PREFIXED = 32  # the random parts of vendors' object ids are shorter

_SECRET_BEFORE = (
    r"(?i)(?:key|token|secret|password|credential|\bcreds|\bauth|\bpat|unseal|pepper)s?\b"
    r"|(?-i:\b[A-Z][A-Z0-9_]{2,60}=[\"']?$)"
)
_SECRET_AFTER = (
    r"""(?i)(?:[`"']? (?:is|as) |", \w+: ")[\w -]{0,30}(?:key|token|secret|password)\b"""
)
_PUBLIC_BEFORE = (
    r"(?i)(?:(?:\b|_|(?-i:[a-z](?=[A-Z])))(?:ids?|sha\d*|h1|hash|digest|checksum|integrity|etag|nonce"
    r"|fingerprint|thumbprint|cursor|base64|version|address|commit|uuid|signature|(?:pub|public"
    r"|publishable|site|cache|idempotency)[ _-]?key|(?:page|next|continuation)[ _-]?token)"
    r"\W{1,6}(?:is )?|\w[/.]|[?&]\w+=)$"
)
_PUBLIC_START = (
    r"sha\d+-|AAAA[BCE]|MI[IG]|LS0t|Qm|pk_|pub|ph[c]_|cs_|"
    r"(?:s?r?v?toolu|call|msg|req|resp|rs|fc|ses|prt|chatcmpl|run|thread|file|user|org|id)[_-]"
)
_PREFIXED = rf"(?:[A-Za-z][A-Za-z0-9]{{1,11}}[_-]){{1,3}}[A-Za-z0-9]{{{_MIN_PREFIXED}}}"
_ENCODED_LINE = r"[A-Za-z0-9+/=]{20}|-----"


def find(text: str, long_words: list[tuple[int, int]]) -> Iterator[Found]:
    if not any(_is_mixed(text[start:end]) for start, end in long_words):
        return
    for match in re.finditer(_WORD, text):
        if _is_mixed(match[0]) and _is_secret(match):
            yield Found(*match.span(), "secret")


def _is_mixed(word: str) -> bool:
    """Whether it has capitals, small letters and digits."""
    if word.islower() or word.isupper():
        return False
    return any(map(str.isdigit, word)) and values.is_scrambled(word)


def _is_secret(match: re.Match[str]) -> bool:
    word, text = match[0], match.string
    lines_before = text[max(match.start() - _REACH, 0) : match.start()].split("\n")
    before = lines_before[-1]
    if re.match(_PUBLIC_START, word) or re.search(_PUBLIC_BEFORE, before):
        return False
    if re.match(r"\.\w", text[match.end() : match.end() + 2]) or values.is_path(word):
        return False
    if values.holds_a_hash(word):
        return False
    lines_after = text[match.end() : match.end() + _REACH].split("\n")
    if re.search(_SECRET_BEFORE, before) or re.match(_SECRET_AFTER, lines_after[0]):
        return True
    if re.match(_PREFIXED, word):
        return True
    if before.strip() or lines_after[0].strip() or len(word) > _MAX_UNANNOUNCED:
        return False
    # It has a line to itself, as when it was pasted or a command printed it.
    neighbours = [*lines_before[-2:-1], *lines_after[1:2]]
    return not any(re.match(_ENCODED_LINE, line.strip()) for line in neighbours)
