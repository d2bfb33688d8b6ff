"""`cavemem status`."""

import os
from collections.abc import Iterator
from typing import Any

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.commands.reindex import describe_search
from cavemem.cli.commands.team import describe_team
from cavemem.cli.ides import open_installer
from cavemem.cli.opening import open_memory
from cavemem.cli.ui.items import BLANK, Item, Line, Styled, Table
from cavemem.cli.ui.output import warn, when
from cavemem.cli.ui.reporting import json_option, report
from cavemem.doctor import silence
from cavemem.install.installer import Installer
from cavemem.privacy.pauses import Pauses, why_off
from cavemem.team.member import Member


@click.command()
@json_option
def status() -> None:
    """Show which IDEs are set up, and what is stored."""
    memory = open_memory()
    home, place = memory.home, memory.place
    overview: dict[str, Any] = dict(memory.overview())
    off = why_off(home, place)
    elsewhere = [pause.describe() for pause in Pauses(home).running() if not pause.concerns(place)]
    overview["capture"] = {"enabled": not off, "reason": off or None, "elsewhere": elsewhere}
    team = []
    if os.path.exists(home.team_file):
        overview["team"] = Member(memory.store).state(reach=False)
        team = [("Team", describe_team(overview["team"]))]
    installer = open_installer(repairing=True)
    silent = silence.at_a_glance(installer)
    overview["silent"] = [adapter.ide.id for adapter in silent]
    ides = list(_ides(installer, overview.pop("last_events")))
    rows = [
        (ide["id"], _wiring(ide["scopes"]), _last_event(ide["last_event"]))
        for ide in ides
        if ide["detected"] or ide["scopes"] or ide["last_event"]
    ]
    wiring: Item = Table(("IDE", "Wiring", "Last event"), rows, flexible=1)
    if not rows:
        wiring = Line(["No IDE was detected. `cavemem install --ide X` sets one up anyway."])
    counts = ", ".join(
        counted(overview[f"{noun}s"], noun) for noun in ("record", "session", "project")
    )
    facts = Table(
        (),
        [
            ("Capture", "; ".join([f"off: {off}" if off else "on", *elsewhere])),
            ("Database", f"{overview['database']} ({overview['bytes'] / 1e6:.1f} MB)"),
            ("Stored", counts),
            ("Spool", f"{counted(overview['spool'], 'event')} waiting"),
            ("Search", describe_search(overview["embedding"])),
            ("Worker", f"{overview['worker']}, {counted(overview['jobs'], 'job')} waiting"),
            *team,
        ],
    )
    alarm = [Line([Styled(silence.in_one_line(silent), "yellow")])] if silent else []
    report({"ides": ides, **overview}, [wiring, *alarm, BLANK, facts])


def _last_event(iso: str | None) -> str:
    return when(iso) if iso else "none yet"


def _ides(installer: Installer, last_events: dict[str, str]) -> Iterator[dict[str, Any]]:
    for ide, adapter in installer.host.adapters.items():
        try:
            scopes = {
                target.scope: "installed" if installer.is_sound(adapter, target) else "needs doctor"
                for target in installer.installations(adapter)
            }
            detected = installer.detects(adapter)
        except CavememError as error:
            warn(str(error))
            continue
        yield {
            "id": ide,
            "detected": detected,
            "installed": bool(scopes),
            "scopes": scopes,
            "last_event": last_events.get(ide),
        }


def _wiring(scopes: dict[str, str]) -> str:
    return ", ".join(f"{state} ({scope})" for scope, state in scopes.items()) or "not installed"
