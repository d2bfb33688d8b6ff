"""Running install or uninstall for each IDE, and reporting how it went."""

import sys
from collections.abc import Callable
from typing import Any

import click

from cavemem.base.errors import CavememError
from cavemem.cli.ui import layout
from cavemem.cli.ui.items import Line
from cavemem.cli.ui.output import say, say_exactly, short_path, warn
from cavemem.cli.ui.reporting import report, wants_json
from cavemem.install import writing
from cavemem.install.document import Document
from cavemem.install.installer import Installer
from cavemem.install.plan import Plan
from cavemem.plugin.host import Adapter, PluginError
from cavemem.plugin.target import Scope
from cavemem.privacy import secrets

Outcome = dict[str, Any]
_COLOURS = {"+": "green", "-": "red"}

scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    show_default=True,
    help="Your own config, or this repository's.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the diff; change nothing.")


def each(
    installer: Installer,
    ides: tuple[str, ...],
    every: bool,
    scope: Scope,
    one: Callable[[Adapter, bool], Outcome | None],
) -> list[Outcome]:
    """One IDE's failure does not stop the others."""
    host = installer.host
    if not (ides or every):
        ides = tuple(ide for ide, adapter in host.adapters.items() if adapter.ide.is_default)[:1]
    chosen = {ide: host.adapter(ide) for ide in ides}
    rest = {ide: a for ide, a in host.adapters.items() if every and scope in a.ide.scopes}
    outcomes = []
    for ide, adapter in (rest | chosen).items():
        try:
            outcome = one(adapter, ide in chosen)
        except (CavememError, OSError) as error:
            if isinstance(error, PluginError) and ide not in chosen:
                warn(f"{secrets.mask(str(error))} It is skipped.")
                continue
            outcome = {"error": secrets.mask(str(error))}
            warn(f"{adapter.ide.name}: {outcome['error']}", "Error")
        if outcome:
            outcomes.append({"ide": ide, **outcome})
            if not (wants_json() or "error" in outcome):
                _print(adapter, outcome)
    return outcomes


def of(plan: Plan, dry_run: bool, changed: str, unchanged: str) -> Outcome:
    def described(edit: Document) -> Outcome:
        action = "created" if edit.original is None else "changed" if edit.exists else "removed"
        # The lines around ours may hold the user's keys.
        diff = {"diff": secrets.mask("\n".join(writing.diff(edit)))} if dry_run else {}
        return {"path": str(edit.path), "action": action, **diff}

    state = unchanged if not plan.edits else f"would be {changed}" if dry_run else changed
    return {"state": state, "files": [described(edit) for edit in plan.edits]}


def _print(adapter: Adapter, outcome: Outcome) -> None:
    say(f"{adapter.ide.name}: {outcome['state']}")
    for file in outcome["files"]:
        done = f"  {file['action']} {short_path(file['path'])}"
        for line in file.get("diff", done).split("\n"):
            say_exactly(line, _COLOURS.get(line[:1]))
    layout.show(Line([note], indent=2) for note in outcome.get("notes", ()))
    for warning in outcome.get("warnings", ()):
        warn(warning)


def finish(outcomes: list[Outcome]) -> None:
    report({"ides": outcomes}, "")
    if any("error" in outcome for outcome in outcomes):
        sys.exit(1)
