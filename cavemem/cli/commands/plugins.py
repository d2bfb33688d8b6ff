"""`cavemem plugins`."""

import shlex
from dataclasses import asdict
from pathlib import Path

import click

from cavemem.cli.ides import open_installer
from cavemem.cli.ui.items import BLANK, Item, Line, Table, faint, name, spaced
from cavemem.cli.ui.output import is_terminal, say, terminal_width
from cavemem.cli.ui.reporting import json_option, report
from cavemem.install import scaffold
from cavemem.plugin import codecs
from cavemem.plugin.host import Adapter, Plugin
from cavemem.plugin.installed import installed

_WIDE = 140  # columns that the table of adapters needs
_ABILITIES = {
    "cavemem_register_mcp": "mcp",
    "cavemem_register_hooks": "hooks",
    "cavemem_doctor_checks": "checks",
    "cavemem_transcripts": "history",
    "cavemem_commands": "commands",
    "cavemem_importers": "importers",
    "cavemem_secret_patterns": "secret patterns",
    "cavemem_language_models": "language models",
    "cavemem_embedders": "embedders",
}


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def plugins(ctx: click.Context) -> None:
    """List the adapters and other plugins, or start a new one."""
    if ctx.invoked_subcommand:
        return
    installer = open_installer()
    host = installer.host
    codecs.renew(installer.home.folder, host)
    adapters = list(host.adapters.values())
    of_adapters = [adapter.plugin for adapter in adapters]
    others = [plugin for plugin in host.plugins if plugin not in of_adapters]
    result = {
        "adapters": [_described(adapter) for adapter in adapters],
        "others": [
            {"name": one.name, "origin": one.origin, "abilities": _abilities(one)} for one in others
        ],
        "skipped": [asdict(skipped) for skipped in host.skipped],
    }
    rows = [
        (a.ide.id, a.ide.name, a.plugin.origin, ", ".join(_abilities(a.plugin)), a.ide.verified)
        for a in adapters
    ]
    items: list[Item] = [Table(("Id", "IDE", "From", "Abilities", "Verified by"), rows)]
    if is_terminal() and terminal_width() < _WIDE:
        items = []
        for id_, title, origin, abilities, verified in rows:
            items.append(spaced(name(id_), title, faint(origin)))
            items.append(
                Line([abilities, faint(f". Verified by {verified or 'nothing'}.")], indent=4)
            )
    listed = [(one.name, one.origin, ", ".join(_abilities(one))) for one in others]
    report(result, [*items, BLANK, Table(("Other plugins", "From", "Add"), listed)])


@plugins.command()
@click.argument("ide", metavar="NAME")
def new(ide: str) -> None:
    """Write the package of a new adapter, in the folder cavemem-NAME."""
    folder = scaffold.write(ide, Path.cwd(), taken=installed().adapters)
    say(f"Created {folder}. It passes its tests as it is.")
    say(f"Next: cd {shlex.quote(folder.name)}, and follow README.md.")


def _described(adapter: Adapter) -> dict[str, object]:
    return {
        "id": adapter.ide.id,
        "name": adapter.ide.name,
        "origin": adapter.plugin.origin,
        "abilities": _abilities(adapter.plugin),
        "scopes": adapter.ide.scopes,
        "verified": adapter.ide.verified,
    }


def _abilities(plugin: Plugin) -> list[str]:
    return [name for hook, name in _ABILITIES.items() if plugin.implements(hook)]
