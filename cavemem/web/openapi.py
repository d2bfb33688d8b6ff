"""The OpenAPI document."""

from collections.abc import Mapping
from typing import Any

from cavemem import __version__
from cavemem.web.routes import ROUTES, Route

PATH = "/api/openapi.json"

# The fields that are always there. `?` allows null.
_SHAPES = {
    "Project": {"id": "string", "ref": "string", "name": "string", "records": "integer",
                "paths": "string[]", "remotes": "string[]", "current": "boolean"},
    "Hit": {"id": "integer", "kind": "string", "ts": "string", "score": "number",
            "snippet": "string", "session_id": "string?"},
    "Recalled": {"id": "string", "kind": "string", "ts": "string", "text": "string",
                 "score": "number", "tokens_added": "integer", "recovery_handle": "string"},
    "Record": {"id": "integer", "uuid": "string", "kind": "string", "ts": "string",
               "session_id": "string?", "content": "string"},
    "Session": {"id": "string", "ide": "string", "cwd": "string", "started_at": "string",
                "ended_at": "string?"},
    "Day": {"day": "string", "ide": "string", "records": "integer"},
    "Injection": {"session": "string", "ide": "string", "ts": "string", "kind": "string",
                  "tokens": "integer", "records": "integer[]"},
    "Check": {"ide": "string?", "name": "string", "status": "string", "detail": "string",
              "fix": "string"},
    "Error": {"error": "string"},
}  # fmt: skip
_FAILURES = {
    "400": "Bad input", "401": "No valid token", "403": "A foreign Host or Origin",
    "404": "No such record, session or project", "413": "The request is too large",
    "503": "The store cannot be used",
}  # fmt: skip


def document() -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "cavemem", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {name: _object(fields) for name, fields in _SHAPES.items()},
        },
    }


def _operation(route: Route) -> dict[str, Any]:
    schema = route.tool.schema()
    given, required = schema["properties"], schema.get("required", [])
    in_path = [name for name in given if f"{{{name}}}" in route.path]
    in_body = [name for name in given if route.method == "POST" and name not in in_path]
    failures = {status: _json(why, _type("Error")) for status, why in _FAILURES.items()}
    operation = {
        "operationId": route.tool.function.__name__,
        "summary": route.tool.description,
        "parameters": [
            {
                "name": name,
                "in": "path" if name in in_path else "query",
                "required": name in required,
                "schema": given[name],
            }
            for name in given
            if name not in in_body
        ],
        "responses": {"200": _json("Done", _object(route.reply)), **failures},
    }
    if in_body:
        body = {"type": "object", "properties": {name: given[name] for name in in_body}}
        body["required"] = [name for name in required if name in in_body]
        operation["requestBody"] = _json("The arguments", body) | {"required": True}
    return operation


def _json(description: str, schema: object) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _object(fields: Mapping[str, str]) -> dict[str, Any]:
    properties = {name: _type(spec) for name, spec in fields.items()}
    return {"type": "object", "properties": properties, "required": list(fields)}


def _type(spec: str) -> dict[str, Any]:
    if spec.endswith("[]"):
        return {"type": "array", "items": _type(spec[:-2])}
    if spec in _SHAPES:
        return {"$ref": f"#/components/schemas/{spec}"}
    return {"type": [spec[:-1], "null"] if spec.endswith("?") else spec}
