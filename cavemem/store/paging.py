"""Reading a list, the newest first, a page at a time."""

from typing import NamedTuple

Position = tuple[int, int]  # an item's time, and the id that orders those of the same time
_LARGEST = (1 << 63) - 1
TOP = (_LARGEST, _LARGEST)


class Page(NamedTuple):
    """The items below a position. Unlike an offset, that stays put when items come or go above it."""

    limit: int
    offset: int = 0
    below: Position = TOP

    @property
    def values(self) -> tuple[int, int, int, int]:
        """For a query that ends in `(time, id) < (?, ?) ORDER BY … LIMIT ? OFFSET ?`."""
        return (*self.below, self.limit, self.offset)


EVERYTHING = Page(-1)
