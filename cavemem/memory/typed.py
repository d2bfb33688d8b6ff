"""How each kind of typed knowledge is put into words, and what makes two records rivals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cavemem.base.errors import CavememError


class Incomplete(CavememError, ValueError):
    """A typed record lacks the field that says it."""


class Shape(NamedTuple):
    topic: tuple[str, ...]  # the fields that name it; a newer record of that name supersedes it
    body: str  # the field that says it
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
    """The text and the topic."""
    if kind not in SHAPES:
        raise CavememError(f"There is no typed record {kind!r}. Choose: {', '.join(SHAPES)}.")
    shape = SHAPES[kind]
    name = "/".join(given[field] for field in shape.topic if given.get(field))
    named = bool(shape.topic and given.get(shape.topic[-1]))
    if not (given.get(shape.body) or (named and shape.body == "description")):
        raise Incomplete(
            f"A {kind} needs {shape.body!r}. Its fields: {', '.join(fields_of(kind))}."
        )
    lines = [": ".join(filter(None, [name, given.get(shape.body)]))]
    lines += [f"{field.title()}: {given[field]}" for field in shape.more if given.get(field)]
    # An entity and a decision may share a name without one replacing the other.
    topic = name if kind == "decision" else f"{kind}: {name}"
    return "\n".join(lines), topic if named else None


def fields_of(kind: str) -> tuple[str, ...]:
    shape = SHAPES[kind]
    return (*shape.topic, shape.body, *shape.more)


def observation_text(given: Mapping[str, Any]) -> str:
    lines = [
        given.get("title"),
        given.get("narrative"),
        *(f"- {f}" for f in given.get("facts", ())),
    ]
    for name in LIST_FIELDS[1:]:
        if given.get(name):
            lines.append(f"{name.replace('_', ' ').capitalize()}: {', '.join(given[name])}")
    return "\n".join(filter(None, lines))
