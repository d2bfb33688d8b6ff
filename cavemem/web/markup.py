"""Markdown as a flat list of marks, from which the page builds its nodes. No HTML is ever sent."""

from collections.abc import Iterable, Iterator
from typing import cast

from markdown_it.token import Token

from cavemem.base import markdown
from cavemem.memory import replies
from cavemem.web.replies import Mark, ShownEntry, ShownTask

_WRITTEN_BY_AGENTS = ("answer", "remark", "summary")
_MAX_LENGTH = 100_000  # characters; a longer text is shown as it is
_SCHEMES = ("http://", "https://")


def of_entry(entry: replies.Entry) -> ShownEntry:
    shown = cast(ShownEntry, entry)
    if entry["kind"] in _WRITTEN_BY_AGENTS:
        shown["markup"] = of(entry["content"])
    elif "step" in entry and entry["step"]["action"] == "proposal":
        shown["markup"] = of(entry["step"]["input"])
    return shown


def of_task(task: replies.OpenTask) -> ShownTask:
    return {**task, "markup": of(task["last_said"])}


def of(text: str) -> list[Mark]:
    if len(text) > _MAX_LENGTH:
        return [{"tag": "pre", "nesting": 0, "text": text}]
    return list(_marks(markdown.tokens(text)))


def _marks(tokens: Iterable[Token]) -> Iterator[Mark]:
    for token in tokens:
        if token.children is not None:
            yield from _marks(token.children)
        elif not token.hidden:
            yield _mark(token)


def _mark(token: Token) -> Mark:
    mark: Mark = {"tag": token.tag, "nesting": token.nesting, "text": token.content}
    if token.type in ("fence", "code_block"):
        mark["tag"] = "pre"
    address = str(token.attrs.get("href", ""))
    if address.lower().startswith(_SCHEMES):
        mark["href"] = address
    if "start" in token.attrs:
        mark["start"] = int(token.attrs["start"])
    return mark
