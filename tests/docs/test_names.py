"""Every name that the docs show exists: today's docs, and those of the last release."""

import dataclasses
import inspect
import re

import click
import pytest

import cavemem
from cavemem import plugin
from cavemem.base.setting_specs import SPECS
from cavemem.cli import main
from cavemem.plugin import specs
from cavemem.server import tool_sets
from cavemem.web.routes import ROUTES
from docs import pages
from support import releases


@pytest.fixture(scope="module", params=["today", releases.LATEST])
def docs(request):
    return pages.today() if request.param == "today" else pages.released(request.param)


def command_named(words):
    """The command that the first words name, and the remaining words."""
    command, words = main.cavemem, list(words)
    while isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        name = words.pop(0)
        command = command.get_command(click.Context(command), name)
        assert command, name
    return command, words


def flags(command):
    return {flag for parameter in command.params for flag in parameter.opts}


def test_the_commands_in_examples(docs):
    scripts = [script for text in docs.values() for script in pages.blocks(text, "sh")]
    used = [args for script in scripts for args in pages.commands_in(script)]
    assert len(used) > 30
    for args in used:
        command, rest = command_named(args)
        assert {word for word in rest if word.startswith("--")} <= flags(command), args


def test_the_table_of_commands(docs):
    rows = pages.first_cells(pages.section(docs["docs/reference.md"], "Commands"))
    assert len(rows) > 30
    for usage in (usage for row in rows for usage in row):
        if not usage.startswith("--"):  # else it is another way to call the command before it
            first, *rest = usage.split()
            for choice in rest[0].split("|") if rest else [""]:
                command, _ = command_named([first, choice, *rest[1:]])
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", usage)) <= flags(command), usage


def test_the_mcp_tools(docs):
    text = pages.section(docs["docs/reference.md"], "MCP tools")
    calls = re.findall(r"`(\w+)\((.*?)\)`", text)
    assert len(calls) == 10
    for name, listed in calls:
        schema, arguments = tool_sets.load("default").tools[name].schema(), listed.split(", ")
        assert {argument.rstrip("?") for argument in arguments} <= set(schema["properties"])
        assert set(schema.get("required", ())) <= set(arguments)
    for name in tool_sets.NAMES[1:]:
        (row,) = re.findall(rf"(?m)^\| `{name}` \|(.*)", text)
        assert set(re.findall(r"`(\w+)`", row)) <= set(tool_sets.load(name).tools)


def test_the_methods_of_memory(docs):
    (listed,) = re.findall(r"(?s)`Memory` has (.*?)\.\n", docs["docs/reference.md"])
    names = re.findall(r"`(\w+)`", listed)
    assert len(names) > 20
    assert [name for name in names if not hasattr(cavemem.Memory, name)] == []


def test_the_routes(docs):
    (page,) = (text for text in docs.values() if "## REST API" in text)
    rows = re.findall(r"(?m)^\| [\w ]+ \|(.*)", pages.section(page, "REST API"))[1:]
    names = [name for row in rows for name in re.findall(r"`/?([a-z][a-z/{}]*)`", row)]
    assert len(names) > 15
    assert [name for name in names if not any(r.path.endswith(f"/{name}") for r in ROUTES)] == []


def test_the_settings(docs):
    keys = [row[0] for row in pages.first_cells(docs["docs/settings.md"]) if row]
    assert len(keys) > 30
    assert set(keys) <= set(SPECS)


def test_the_adapter_api(docs):
    page = docs["docs/adapters.md"]
    for name, listed in re.findall(r"`(cavemem_\w+)\((.*?)\)`", page):
        assert set(re.findall(r"\w+", listed)) <= set(
            inspect.signature(getattr(specs, name)).parameters
        )
    changes = re.findall(r"`([A-Z]\w+)\((.*?)\)`", pages.section(page, "Changes"))
    assert len(changes) > 10
    for name, listed in changes:
        own = list(inspect.signature(getattr(plugin, name)).parameters)
        named = re.findall(r"(?:^|, )(\w+)(?==|,|$)", listed)
        assert own[: len(named)] == named, name
    fields = {
        field.name for kind in (plugin.Ide, plugin.Client) for field in dataclasses.fields(kind)
    }
    assert {name for row in pages.first_cells(pages.section(page, "Ide")) for name in row} <= fields
