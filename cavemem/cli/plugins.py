"""`cavemem plugins`."""

from dataclasses import asdict

import click

from cavemem.cli.ides import open_installer
from cavemem.cli.output import json_option, say_json, say_table
from cavemem.plugin.host import Adapter

_ABILITIES = {
    "cavemem_register_mcp": "mcp",
    "cavemem_register_hooks": "hooks",
    "cavemem_doctor_checks": "checks",
    "cavemem_transcripts": "history",
}


@click.command()
@json_option
def plugins(as_json: bool) -> None:
    """List the adapters, where each came from and what it can do."""
    host = open_installer().host
    adapters = list(host.adapters.values())
    if as_json:
        listed = [
            {
                "id": a.ide.id,
                "name": a.ide.name,
                "origin": a.plugin.origin,
                "abilities": _abilities(a),
                "scopes": a.ide.scopes,
                "verified": a.ide.verified,
            }
            for a in adapters
        ]
        say_json({"adapters": listed, "skipped": [asdict(skipped) for skipped in host.skipped]})
        return
    rows = [
        (a.ide.id, a.ide.name, a.plugin.origin, ", ".join(_abilities(a)), a.ide.verified)
        for a in adapters
    ]
    say_table([("Id", "IDE", "From", "Abilities", "Verified by"), *rows])


def _abilities(adapter: Adapter) -> list[str]:
    return [name for hook, name in _ABILITIES.items() if adapter.plugin.implements(hook)]
