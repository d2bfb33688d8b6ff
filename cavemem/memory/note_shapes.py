"""How each kind of typed knowledge is put into words, and which fields make its topic."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cavemem.base.errors import CavememError


class Incomplete(CavememError, ValueError):
    """A typed record lacks its main field."""


class Shape(NamedTuple):
    topic: tuple[str, ...]  # the fields that name it; a newer record of that name supersedes it
    body: str  # the main field
    more: tuple[str, ...] = ()


SHAPES = {
    "decision": Shape(("topic",), "decision", ("rationale", "alternatives")),
    "preference": Shape(("category", "key"), "value", ("notes",)),
    "entity": Shape(("name",), "description", ("relationships", "attributes", "location")),
    "discovery": Shape(("category", "name"), "description", ("location",)),
    "question": Shape((), "question", ("context",)),
}
LIST_FIELDS = ("facts", "concepts", "files_read", "files_modified")


def typed_text(kind: str, given: Mapping[str, Any]) -> tuple[str, str | None]:
    """Return the record's text and its topic."""
    if kind not in SHAPES:
        raise CavememError(f"There is no typed record {kind!r}. Choose: {', '.join(SHAPES)}.")
    shape = SHAPES[kind]
    name = "/".join(given[field] for field in shape.topic if given.get(field))
    is_named = bool(shape.topic and given.get(shape.topic[-1]))
    name_is_enough = is_named and shape.body == "description"
    if not (given.get(shape.body) or name_is_enough):
        raise Incomplete(
            f"A {kind} needs {shape.body!r}. Its fields: {', '.join(fields_of(kind))}."
        )
    lines = [": ".join(filter(None, [name, given.get(shape.body)]))]
    lines += [f"{field.title()}: {given[field]}" for field in shape.more if given.get(field)]
    text = "\n".join(lines)
    if not is_named:
        return text, None
    if kind == "decision":
        return text, name
    return text, f"{kind}: {name}"  # so that an entity does not replace a decision of its name


def fields_of(kind: str) -> tuple[str, ...]:
    shape = SHAPES[kind]
    return (*shape.topic, shape.body, *shape.more)


def observation_text(given: Mapping[str, Any]) -> str:
    lines = [given.get("title"), given.get("narrative")]
    lines += [f"- {fact}" for fact in given.get("facts", ())]
    for name in ("concepts", "files_read", "files_modified"):
        if given.get(name):
            lines.append(f"{name.replace('_', ' ').capitalize()}: {', '.join(given[name])}")
    return "\n".join(filter(None, lines))
