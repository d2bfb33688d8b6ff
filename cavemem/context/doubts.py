"""Saying so when it cannot be told whether a checkout belongs to another project."""

from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.store import Store


def about(store: Store, place: Place) -> str:
    other = store.projects.by_id(store.projects.placement(place).doubt) if place.root else None
    if other is None or not other.records:
        return ""
    where = "".join(f", in {one_line(path, 200)}" for path in other.paths[:1])
    return (
        f"This folder may be a copy or a move of the project {one_line(other.name, 60)}{where}. "
        f"Their memories are kept apart. The user can join them with `cavemem project merge "
        f"{other.uuid}`, or end this notice with `cavemem project split .`"
    )
