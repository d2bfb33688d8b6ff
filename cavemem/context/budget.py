"""Fitting lines into a number of tokens, the most useful first."""

from typing import NamedTuple

from cavemem.base import frame
from cavemem.base.text import counted, head_and_tail, one_line
from cavemem.context.tokens import CHARACTERS_PER_TOKEN, estimate

_CHEAPEST_LINE = 6  # tokens
_CHARACTERS_PER_TOKEN = 3


class Context(NamedTuple):
    """Framed text for a model, or none, and the records that it cites."""

    text: str = ""
    records: tuple[int, ...] = ()


class Bid(NamedTuple):
    """A line's claim to some room. Lower ranks are served first, and a later bid widens the line."""

    rank: float
    width: int


class Line(NamedTuple):
    label: str
    text: str
    record: int
    bids: tuple[Bid, ...]
    form: str = ""  # `start`, `end` or `ends` quotes that part of the text with its line breaks

    def least_cost(self) -> int:
        return estimate(self.render(self.bids[0].width)) + _CHEAPEST_LINE

    def render(self, width: int) -> str:
        cite = f" (#{self.record})" if self.record else ""
        if self.form:
            return _quotation(self.text, width, self.form) + cite
        text = one_line(self.text, width)
        if not text.isascii():  # a width is meant in tokens, and other scripts cost more
            tokens = width // _CHARACTERS_PER_TOKEN
            text = one_line(text, max(tokens, len(text) * tokens // estimate(text)))
        return f"{self.label}{text}{cite}"


def _quotation(text: str, width: int, form: str) -> str:
    text = "\n".join(line.rstrip() for line in text.strip().split("\n") if line.strip())
    if not text.isascii():  # a width is meant in tokens, and other scripts cost more
        width = min(width, int(width * len(text) / CHARACTERS_PER_TOKEN / estimate(text)) + 1)
    if len(text) > width and form == "start":
        text = f"{text[:width]}… [{len(text) - width:,} more characters]"
    elif len(text) > width and form == "end":
        text = "…" + text[-width:]
    elif len(text) > width:
        text = head_and_tail(text, width)
    return "> " + text.replace("\n", "\n> ")


class Block(NamedTuple):
    heading: str
    lines: list[Line]
    noun: str = ""  # what its lines are, if the reader is to be told how many were left out
    unlisted: int = 0  # how many more there are than it has lines


def fit(blocks: list[Block], tokens: int, more: str = "") -> tuple[str, list[int]]:
    """Return the text, in the blocks' own order, and the records that it cites.

    `more` says how to get what is left out.
    """
    chosen = _choose(blocks, tokens)
    note = _left_out(blocks, chosen, more)
    if note:  # making room for it may leave out more, and lengthen it
        chosen = _choose(blocks, tokens - estimate(_left_out(blocks, [{} for _ in blocks], more)))
        note = _left_out(blocks, chosen, more)
    parts, cited = [], []
    for block, texts in zip(blocks, chosen, strict=True):
        if texts:
            parts.append("\n".join([block.heading, *(texts[n] for n in sorted(texts))]).lstrip())
            cited += [block.lines[n].record for n in texts]
    return "\n\n".join(parts) + (note if parts else ""), list(dict.fromkeys(filter(None, cited)))


def _left_out(blocks: list[Block], chosen: list[dict[int, str]], more: str) -> str:
    counts = []
    for block, texts in zip(blocks, chosen, strict=True):
        missing = block.unlisted + sum(bool(line.text.strip()) for line in block.lines) - len(texts)
        if block.noun and missing > 0:
            counts.append(counted(missing, block.noun))
    return f"\n\nLeft out: {', '.join(counts)}. {more}".rstrip() if counts else ""


def _choose(blocks: list[Block], tokens: int) -> list[dict[int, str]]:
    chosen: list[dict[int, str]] = [{} for _ in blocks]
    for _, b, n, width in sorted(_bids(blocks)):
        if tokens < _CHEAPEST_LINE and n not in chosen[b]:
            continue
        text = blocks[b].lines[n].render(width)
        cost = estimate(text + "\n")
        if n in chosen[b]:
            cost -= estimate(chosen[b][n] + "\n")
        if not chosen[b]:
            cost += estimate(f"\n{blocks[b].heading}\n")
        if cost <= tokens:
            chosen[b][n] = text
            tokens -= cost
    return chosen


def _bids(blocks: list[Block]) -> list[tuple[float, int, int, int]]:
    """Each bid's rank, the positions of its block and its line, and its width."""
    found = []
    for b, block in enumerate(blocks):
        for n, line in enumerate(block.lines):
            if line.text.strip():
                found += [(rank, b, n, width) for rank, width in line.bids]
    return found


def framed(blocks: list[Block], tokens: int) -> Context:
    """As much of the blocks as fits inside the frame. With nothing to say, there is no frame."""
    body, cited = fit(blocks, tokens - estimate(frame.wrap("")))
    if not body:
        return Context()
    return Context(frame.wrap(body), tuple(cited))
