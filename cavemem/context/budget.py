"""Fitting lines into a number of tokens, the most useful first."""

from typing import NamedTuple

from cavemem.base.text import one_line
from cavemem.context import terse
from cavemem.context.tokens import estimate

_LEAST = 6  # tokens; no line costs less


class Line(NamedTuple):
    label: str
    text: str
    record: int
    # Pairs of (rank, width). Each is a bid: lower ranks are served first, and a later bid of the
    # same line widens it.
    bids: tuple[tuple[float, int], ...]

    is_prose: bool = False

    def render(self, width: int, level: str | None) -> str:
        text = one_line(
            terse.said(self.text[: 2 * width], level) if self.is_prose else self.text, width
        )
        if not text.isascii():  # a width is meant in tokens, and other scripts cost more
            text = one_line(text, max(width // 3, len(text) * width // (3 * estimate(text))))
        return f"{self.label}{text} (#{self.record})"


class Block(NamedTuple):
    heading: str
    lines: list[Line]


def fit(blocks: list[Block], tokens: int, level: str | None = None) -> tuple[str, list[int]]:
    """The text, in the blocks' own order, and the records that it cites."""
    chosen: list[dict[int, str]] = [{} for _ in blocks]
    bids = sorted(
        (rank, b, n, width)
        for b, block in enumerate(blocks)
        for n, line in enumerate(block.lines)
        for rank, width in line.bids
        if line.text.strip()
    )
    for _, b, n, width in bids:
        if tokens < _LEAST and n not in chosen[b]:
            continue
        text = blocks[b].lines[n].render(width, level)
        cost = estimate(text + "\n") - (estimate(chosen[b][n] + "\n") if n in chosen[b] else 0)
        cost += 0 if chosen[b] else estimate(f"\n{blocks[b].heading}\n")
        if cost <= tokens:
            chosen[b][n] = text
            tokens -= cost
    parts = [
        "\n".join([block.heading, *(lines[n] for n in sorted(lines))])
        for block, lines in zip(blocks, chosen, strict=True)
        if lines
    ]
    cited = [blocks[b].lines[n].record for b, lines in enumerate(chosen) for n in lines]
    return "\n\n".join(parts), list(dict.fromkeys(cited))
