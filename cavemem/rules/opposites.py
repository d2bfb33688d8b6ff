"""Whether one rule is the exact opposite of another. Any subtler conflict is left to the reader."""

import re

_NEGATIONS = frozenset("don't dont not never stop avoid no instead rather".split())
_FILLER = frozenset(
    """the a an to any our my your here ever always please do we you should must only of than longer
    from now on going forward in future this repo repository project anymore again""".split()
)
_CLAUSE_BREAK = r"[,;]| but |(?= instead of | rather than )|(?<! do)(?= not )"

Demand = tuple[tuple[str, ...], bool]  # what is to be done, and whether it is wanted


def reverses(later: str, earlier: str) -> bool:
    """Whether it says the opposite of all that the earlier rule says, so that nothing is lost."""
    demands = _demands(earlier)
    return bool(demands) and {(what, not wanted) for what, wanted in demands} <= _demands(later)


def _demands(rule: str) -> set[Demand]:
    found: set[Demand] = set()
    verb: tuple[str, ...] = ()
    for clause in re.split(_CLAUSE_BREAK, rule.lower().replace("’", "'")):
        words = re.findall(r"\w[\w'+./-]*\w|\w", clause)
        what = tuple(_stem(word) for word in words if word not in _NEGATIONS | _FILLER)
        if not what:
            continue
        if verb and words[0] in ("not", "instead", "rather"):  # "use pip, not uv"
            what = verb + what
        verb = what[:1]
        found.add((what, _NEGATIONS.isdisjoint(words)))
    return found


def _stem(word: str) -> str:
    """So that "stop using" meets "use", and "stop committing" meets "commit"."""
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=\w\w)(?:ing|e)?s?$", "", word, count=1))
