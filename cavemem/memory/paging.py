"""Cursors, with which a caller asks for the next page of a list."""

import re
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from cavemem.base.errors import CavememError
from cavemem.memory.arguments import checked_limit
from cavemem.store.paging import TOP, Page, Position

Item = TypeVar("Item")
Shown = TypeVar("Shown")


class Listed(NamedTuple, Generic[Item]):
    items: list[Item]
    next: str | None  # the cursor of the following page, if there is one


def page(limit: int, offset: int = 0, cursor: str | None = None) -> Page:
    given = re.fullmatch(r"(-?[0-9]{1,18})_([0-9]{1,18})", cursor or "")
    if cursor and not given:
        raise CavememError("That is no cursor. Give the `next` of the page before, as it is.")
    below = (int(given[1]), int(given[2])) if given else TOP
    return Page(checked_limit(limit, 1), offset, below)


def read(
    wanted: Page,
    fetch: Callable[[Page], list[Item]],
    position: Callable[[Item], Position],
    describe: Callable[[Item], Shown],
) -> Listed[Shown]:
    found = fetch(wanted._replace(limit=wanted.limit + 1))
    shown = found[: wanted.limit]
    cursor = "{}_{}".format(*position(shown[-1])) if len(found) > len(shown) else None
    return Listed(list(map(describe, shown)), cursor)


def cut(
    wanted: Page,
    items: Iterable[Item],
    position: Callable[[Item], Position],
    describe: Callable[[Item], Shown],
) -> Listed[Shown]:
    """The same, for a list that is at hand."""
    below = [item for item in items if position(item) < wanted.below]
    below.sort(key=position, reverse=True)
    return read(wanted, lambda part: below[part.offset :][: part.limit], position, describe)
