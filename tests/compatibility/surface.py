"""The public surface, a fact a line.  python -m compatibility.surface > tests/compatibility/surface.txt"""

import dataclasses
import inspect
import re

import click

import cavemem
import cavemem.plugin
import cavemem.testing
from cavemem.base.setting_specs import SPECS
from cavemem.cli.main import cavemem as program
from cavemem.plugin import events, specs
from cavemem.plugin.host import Host
from cavemem.server import tool_sets
from cavemem.web.routes import ROUTES
from support.sandbox import REPOSITORY

# The methods that the docs name.
_FACADE = re.findall(
    r"`(\w+)`",
    (REPOSITORY / "docs/reference.md")
    .read_text()
    .partition("`Memory` has")[2]
    .partition("\n\n")[0],
)


def _commands(command, path):
    yield f"command {path}"
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield f"command {path} {' '.join(parameter.opts)}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{path} {name}")


def _arguments(prefix, schema):
    yield f"{prefix} requires ({', '.join(schema.get('required', ()))})"
    yield from (
        f"{prefix} takes {name}: {shape['type']}" for name, shape in schema["properties"].items()
    )


def _python(prefix, thing):
    if inspect.isfunction(thing) or dataclasses.is_dataclass(thing) or hasattr(thing, "_fields"):
        parameters = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
        yield f"{prefix}({', '.join(p.name + '?' * (p.default is not p.empty) for p in parameters)})"
    else:
        yield prefix
    for name, member in (
        inspect.getmembers(thing, inspect.isfunction) if inspect.isclass(thing) else ()
    ):
        if not name.startswith(("_", "test_")) and (thing is not cavemem.Memory or name in _FACADE):
            yield from _python(f"{prefix}.{name}", member)


def surface():
    yield from _commands(program, "cavemem")
    yield from (f"setting {key}" for key in SPECS)
    yield from (f"ide {ide}" for ide in Host().adapters)
    for name in tool_sets.NAMES:
        for tool, found in tool_sets.load(name).tools.items():
            yield from _arguments(f"tool {name} {tool}", found.schema())
    for route in ROUTES:
        yield from _arguments(f"route {route.method} {route.path}", route.tool.schema())
    for module in (cavemem, cavemem.plugin, cavemem.testing):
        for name in module.__all__:
            yield from _python(f"python {module.__name__}.{name}", getattr(module, name))
    for module in (events, specs):
        for name, thing in vars(module).items():
            if getattr(thing, "__module__", None) == module.__name__:
                yield from _python(f"python {module.__name__}.{name}", thing)


if __name__ == "__main__":
    print(*surface(), sep="\n")
