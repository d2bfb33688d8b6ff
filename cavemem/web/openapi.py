"""The OpenAPI document, generated from the routes' signatures and the types of their replies."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from cavemem.base.version import __version__
from cavemem.web.replies import Error
from cavemem.web.routes import ROUTES, Route

PATH = "/api/openapi.json"

_REFERENCE = "#/components/schemas/{model}"
_FAILURES = {
    "400": "Bad input",
    "401": "No valid token",
    "403": "A foreign Host or Origin",
    "404": "No such record, session or project",
    "413": "The request is too large",
    "503": "The store cannot be used",
}


class _Untitled(GenerateJsonSchema):
    """Generators make a class of each title, and those of fields would clash."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document(origin: str = "http://127.0.0.1:37777") -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "cavemem", "version": __version__},
        "servers": [{"url": origin}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": _schemas([Error, *(route.reply for route in ROUTES)]),
        },
    }


def _schemas(replies: list[type]) -> dict[str, Any]:
    _, definitions = TypeAdapter.json_schemas(
        [(reply, "serialization", TypeAdapter(reply)) for reply in replies],
        ref_template=_REFERENCE,
        schema_generator=_Untitled,
    )
    return dict(definitions["$defs"])


def _operation(route: Route) -> dict[str, Any]:
    schema = route.tool.schema()
    required = schema.get("required", [])
    parameters = []
    body = {}
    for name, shape in schema["properties"].items():
        if f"{{{name}}}" in route.path:
            place = "path"
        elif route.method == "POST":
            body[name] = shape
            continue
        else:
            place = "query"
        parameters.append(
            {"name": name, "in": place, "required": name in required, "schema": shape}
        )
    responses = {"200": _json("Done", _reference(route.reply))}
    for status, cause in _FAILURES.items():
        responses[status] = _json(cause, _reference(Error))
    operation = {
        "operationId": route.tool.function.__name__,
        "summary": route.tool.description,
        "parameters": parameters,
        "responses": responses,
    }
    if body:
        needed = [name for name in required if name in body]
        arguments: dict[str, Any] = {"type": "object", "properties": body}
        if needed:
            arguments["required"] = needed
        operation["requestBody"] = _json("The arguments", arguments) | {"required": bool(needed)}
    return operation


def _reference(reply: type) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=reply.__name__)}


def _json(description: str, schema: object) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
