"""A password of plain words that a sentence announces, as in "the password is …".

Most sentences of that form say something about a password. Those have the small words of grammar,
or begin with a state such as "wrong" or "expired". A password has neither.
"""

import re
from collections.abc import Iterator

from cavemem.privacy import values
from cavemem.privacy.rules import Found

_ANNOUNCEMENT = (
    r"(?i)\b(?:password|passphrase|passcode)"
    r"(?: (?:for|of|on|to) (?:[\w.@-]{1,40} ){0,3}?[\w.@-]{1,40})?"
    r"(?:'s| is| was| (?:has been|is|was) (?:set|changed|reset) to)(?: now| still| just| simply)?:? "
    r"(?P<words>[^\W_][\w-]{0,40}+(?: [^\W_][\w-]{0,40}+){0,11})"
    r"(?P<after>[.,;:!)]?(?:\s|\Z)|.?)"
)
_SHORTEST = 5
_LONG_PHRASE = 4  # words, among which a state counts for nothing
_CONDITION = r"(?i)\b(?:if|when|whether|unless|until|once)(?: \S+){0,2} \Z"
_REACH = 50  # characters before the announcement
# What the writer goes on to say begins with one of these.
_ENDS = frozenset("and but so then if because for on in at please which".split())
_GRAMMAR = frozenset(
    """a an the my your our their his her its this that these those it not no never always too very
    also only just still already now being been to of by with from as than or what whatever where how
    when why there here is are was has have will can must should all any each every some same such
    up out off over under below above inside within without via per like about after before
    i we you they he she me us them""".split()
)
_STATES = frozenset(
    """wrong right correct incorrect valid invalid empty blank null none undefined unknown weak strong
    short long longer shorter fine okay good bad safe unsafe secure insecure secret private public
    plain plaintext cleartext text visible hidden set unset reset sent kept shown given read written
    known lost gone forgotten stolen broken taken chosen present absent optional mandatory necessary
    different new old stale random unique case-sensitive sensitive true false ready done fake real
    simple complex common temporary default irrelevant important enough somewhere elsewhere part
    out-of-date hard easy""".split()
)
_STATE_ENDINGS = ("ed", "ing", "ly", "able", "ible")


def find(text: str) -> Iterator[Found]:
    for match in re.finditer(_ANNOUNCEMENT, text):
        if re.search(_CONDITION, text[max(match.start() - _REACH, 0) : match.start()]):
            continue
        words = match["words"].split(" ")
        end = next((at for at, word in enumerate(words) if word.lower() in _ENDS), len(words))
        runs_into_code = end == len(words) and match["after"].strip(".,;:!) \t\r\n")
        if not runs_into_code and _is_a_password(words[:end]):
            start = match.start("words")
            yield Found(start, start + len(" ".join(words[:end])), "password")


def _is_a_password(words: list[str]) -> bool:
    phrase, lowered = " ".join(words), [word.lower() for word in words]
    if len(phrase) < _SHORTEST or values.is_placeholder(phrase) or _GRAMMAR.intersection(lowered):
        return False
    if lowered[0].endswith(_STATE_ENDINGS) or lowered[0].isdigit():
        return False
    return len(words) >= _LONG_PHRASE or _STATES.isdisjoint(lowered)
