"""The part of a record that shows why it was found."""

from cavemem.base.text import composed, one_line
from cavemem.search.query import Term

_OCCURRENCES = 20


def snippet(text: str, terms: list[Term], width: int = 240) -> str:
    line = " ".join(composed(text).split())
    if len(line) <= width:
        return line
    start = _densest(line.lower(), terms, width * 2 // 3) - width // 6
    if start < width // 6:
        return one_line(line, width)
    # Lead with the record's own start: for a tool call, that is the command.
    lead = one_line(text.lstrip().partition("\n")[0], min(width // 4, start)).rstrip("…")
    space = line.find(" ", start, start + width // 6)
    return f"{lead} … {one_line(line[max(space, start) :], width)}"


def _densest(lowered: str, terms: list[Term], width: int) -> int:
    """Where the window starts that holds the most terms, counting rare ones for more."""
    spots: list[tuple[int, str]] = []
    weights: dict[str, float] = {}
    for root in {term.root for term in terms}:
        weights[root] = 1 + 1 / (lowered.count(root) or 1)
        at = -1
        for _ in range(_OCCURRENCES):
            if (at := lowered.find(root, at + 1)) < 0:
                break
            spots.append((at, root))

    def worth(start: int) -> float:
        return sum(weights[r] for r in {r for at, r in spots if start <= at < start + width})

    return max(sorted(at for at, _ in spots), key=worth, default=0)
