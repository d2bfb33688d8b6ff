"""Making one declared change true in a document."""

from collections.abc import Mapping
from typing import Any

from cavemem.base.home import DB_VARIABLE, HOME_VARIABLE
from cavemem.install import recognise
from cavemem.install.data import MISSING, dig
from cavemem.install.document import Document
from cavemem.install.receipts import Claim
from cavemem.plugin.changes import Change, Default, Entry, ListItem, OwnFile, Remove
from cavemem.plugin.configs import Keys


def claim_for(change: Change) -> Claim:
    match change:
        case Entry():
            return Claim("entry", change.keys, dict(change.value))
        case ListItem():
            return Claim("item", change.keys, change.value)
        case Default():
            return Claim("default", change.keys, change.value)
        case Remove():
            return Claim("removed", change.keys)
        case OwnFile():
            return Claim("file", ())


def registered(document: Document, change: Change) -> Any:
    """What stands in the change's place now, or MISSING."""
    if isinstance(change, OwnFile):
        return document.text if document.exists else MISSING
    if not isinstance(change, ListItem):
        return document.get(change.keys)
    way = next(iter(ways_to(document, change.keys, change.value, predecessors=True)), None)
    return MISSING if way is None else document.get(way)


def ways_to(document: Document, keys: Keys, item: Any, predecessors: bool = False) -> list[Keys]:
    """Where our item stands in the list at `keys`."""
    items = document.get(keys)
    if any(recognise.in_list([item])):
        return [(*keys, *way) for way in recognise.in_list(items, predecessors)]
    return [(*keys, items.index(item))] if isinstance(items, list) and item in items else []


def apply(document: Document, change: Change) -> list[Claim]:
    """Returns what must be remembered to undo it; nothing if it was true already."""
    before = document.content
    found = registered(document, change)
    claim = claim_for(change)
    claim.previous = [] if found is MISSING else [found]
    extra: list[Claim] = []
    match change:
        case OwnFile():
            document.text, document.exists = change.text, True
        case Remove():
            document.delete(change.keys)
        case Default() if found is MISSING:
            document.put(change.keys, change.value)
        case Entry() if isinstance(found, dict):
            _merge(document, change.keys, change.value)
            for key in change.defaults.keys() - found.keys():
                document.put((*change.keys, key), change.defaults[key])
                claim.value[key] = change.defaults[key]
        case Entry():
            document.put(change.keys, {**change.value, **change.defaults})
        case ListItem() if found is MISSING:
            document.append(change.keys, change.value)
        case ListItem() if isinstance(found, dict):
            extra = _update_item(document, change)
    return [claim, *extra] if document.content != before else []


def drop_item(document: Document, keys: Keys, way: Keys) -> Claim:
    """Delete an item of the list at `keys`, with its group if it is alone in one."""
    if len(way) > len(keys) + 1 and len(document.get(way[:-1])) == 1:
        way = way[: len(keys) + 1]
    claim = Claim("dropped", way, previous=[document.get(way)])
    document.delete(way)
    return claim


def _update_item(document: Document, change: ListItem) -> list[Claim]:
    """In place, since some IDEs know a hook by its position."""
    first, *doubles = ways_to(document, change.keys, change.value, predecessors=True)
    inner = next(recognise.in_list([change.value]), (0,))
    _merge(document, first, dig([change.value], inner))
    return [drop_item(document, change.keys, way) for way in reversed(doubles)]


def _merge(document: Document, keys: Keys, ours: Mapping[str, Any]) -> None:
    for key, value in ours.items():
        found = document.get((*keys, key))
        if isinstance(value, dict) and isinstance(found, dict):
            _merge(document, (*keys, key), value)
        elif found != value:
            document.put((*keys, key), value)
    # An override that is no longer in force would send the server to another store than the hooks.
    for key, found in document.get(keys).items():
        for variable in (HOME_VARIABLE, DB_VARIABLE):
            if isinstance(found, dict) and variable not in ours.get(key, ()):
                document.delete((*keys, key, variable))
