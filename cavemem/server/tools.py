"""Declaring tools as plain functions, with flat schemas that every IDE and model accepts."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args, get_origin

from cavemem.base.errors import CavememError

Result = Mapping[str, object] | str
Effect = Literal["reads", "writes", "reviews", "deletes"]
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}

# A record's id in any of its forms. Search gives numbers, so that is what the schema asks for.
NumberId = Annotated[str, "integer"]


@dataclass(frozen=True)
class Tool:
    """The function takes a Memory first. Its docstring is what the model reads."""

    function: Callable[..., Result]
    effect: Effect
    in_project: bool  # then it also takes `project`

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def schema(self) -> dict[str, Any]:
        properties = {p.name: _schema(p.annotation) for p in self._parameters()}
        if self.in_project:
            properties["project"] = {"type": "string"}
        schema: dict[str, Any] = {"type": "object", "properties": properties}
        required = [p.name for p in self._parameters() if p.default is p.empty]
        if required:
            schema["required"] = required
        return schema

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Unknown arguments are dropped, null is absence, and what is plainly meant is taken."""
        found = {}
        for parameter in self._parameters():
            if given.get(parameter.name) is not None:
                found[parameter.name] = convert(
                    parameter.name, given[parameter.name], parameter.annotation
                )
            elif parameter.default is parameter.empty:
                raise CavememError(f"The argument {parameter.name!r} is missing.")
        return found

    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]


@dataclass
class ToolSet:
    instructions: str
    scheme: str = ""  # of its resources, if it has any
    tools: dict[str, Tool] = field(default_factory=dict)

    def tool(
        self, effect: Effect, in_project: bool = True
    ) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
        def register(function: Callable[..., Result]) -> Callable[..., Result]:
            self.tools[function.__name__] = Tool(function, effect, in_project)
            return function

        return register


def _plain(annotation: Any) -> Any:
    """Without `| None`."""
    options = get_args(annotation)
    if type(None) in options:
        return options[0]
    return annotation


def _schema(annotation: Any) -> dict[str, Any]:
    annotation = _plain(annotation)
    if annotation == NumberId:
        return {"type": "integer"}
    if get_origin(annotation) is list:
        return {"type": "array", "items": _schema(get_args(annotation)[0])}
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": list(get_args(annotation))}
    return {"type": _JSON_TYPES[annotation]}


def convert(name: str, value: Any, annotation: Any) -> Any:
    annotation = _plain(annotation)
    if annotation not in (str, NumberId) and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)  # "5", "true", "[1, 2]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if get_origin(annotation) is list:
        items = value if isinstance(value, list) else [value]
        return [convert(name, item, get_args(annotation)[0]) for item in items]
    if get_origin(annotation) is Literal:
        if value in get_args(annotation):
            return value
        raise CavememError(
            f"The argument {name!r} must be one of: {', '.join(get_args(annotation))}."
        )
    if annotation in (str, NumberId) and type(value) in (str, int, float):
        return str(value)
    if type(value) is annotation:
        return value
    raise CavememError(f"The argument {name!r} must be of type {_schema(annotation)['type']}.")
