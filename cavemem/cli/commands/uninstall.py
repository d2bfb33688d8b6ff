"""`cavemem uninstall`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from cavemem.base.errors import CavememError
from cavemem.cli.commands import each_ide, worker
from cavemem.cli.commands.each_ide import Outcome
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.ui.output import confirm, warn
from cavemem.cli.ui.reporting import json_option, report, tell
from cavemem.install import profiles
from cavemem.install import purge as purging
from cavemem.install.installer import Installer
from cavemem.install.plan import Plan
from cavemem.plugin.host import Adapter
from cavemem.plugin.target import Scope

_STAYS = (
    "{} still has cavemem in its other profile, {}. To take that out too, run this again with the "
    "variables that were set when it was installed."
)


@click.command()
@ide_option
@click.option("--all", "every", is_flag=True, help="Every IDE.")
@each_ide.scope_option
@click.option("--purge", is_flag=True, help="With --all: also delete all of cavemem's data.")
@click.option("--yes", "-y", is_flag=True, help="With --purge: do not ask.")
@each_ide.dry_run_option
@json_option
def uninstall(
    ides: tuple[str, ...],
    every: bool,
    scope: Scope,
    purge: bool,
    yes: bool,
    dry_run: bool,
) -> None:
    """Take cavemem out of an IDE's config.

    Your memory is kept, unless you pass --purge.
    """
    if purge and not every:
        raise click.UsageError("--purge deletes the memory that all IDEs share, so add --all.")
    installer = open_installer()
    if purge:
        _purge(installer, dry_run, yes)
        return
    done = _take_out(installer, ides, every, scope, dry_run)
    if not done:
        tell(f"cavemem is not installed in any IDE at {scope} scope.")
    if not (dry_run or installer.has_receipts()) and worker.stop_all():
        tell("No IDE uses cavemem now, so the worker was stopped. Your memory is kept.")
    each_ide.finish(done)


def _take_out(
    installer: Installer,
    ides: tuple[str, ...],
    every: bool,
    scope: Scope,
    dry_run: bool,
) -> list[Outcome]:
    def one(adapter: Adapter, named: bool) -> Outcome | None:
        chosen, staying = [installer], []
        for other in profiles.others(installer, adapter) if scope == "user" else ():
            if every and other.installer:
                chosen.append(other.installer)
            else:
                staying.append(other.folder)
        edits = []
        for profile in chosen:
            run = profile.plan_uninstall if dry_run else profile.uninstall
            edits += run(adapter, profile.target(adapter, scope)).edits
        if not (named or edits or staying):
            return None
        outcome = each_ide.of(Plan(edits, None), dry_run, "uninstalled", "not installed")
        if staying:
            outcome["warnings"] = [_STAYS.format(adapter.ide.name, folder) for folder in staying]
        return outcome

    return each_ide.each(installer, ides, every, scope, one)


def _purge(installer: Installer, dry_run: bool, yes: bool) -> None:
    """The receipts go too, so first every install that they describe is undone."""
    home = installer.home
    projects = installer.projects_with_receipts()
    stores = [store.database for store in purging.stores(home)]
    if not (yes or dry_run):
        _confirm(installer, stores, projects)
    done = _take_out(installer, (), True, "user", dry_run)
    for project in projects:
        there = replace(installer, machine=replace(installer.machine, cwd=project))
        done += _take_out(there, (), True, "project", dry_run)
    if any("error" in outcome or "warnings" in outcome for outcome in done):
        raise CavememError(
            "An IDE still has cavemem, so no data was deleted. Fix the error above, and run this again."
        )
    deleted = [*stores, home.folder]
    said = f"Would delete cavemem's data: {', '.join(deleted)}"
    if not dry_run:
        worker.stop_all()
        purging.delete_all(home)
        said = (
            "cavemem's data is deleted. To remove the program too, run `uv tool uninstall cavemem`."
        )
    report({"ides": done, "deleted": deleted}, said)


def _confirm(installer: Installer, stores: list[str], projects: list[Path]) -> None:
    lines = ["This takes cavemem out of every IDE, and deletes for good:"]
    lines += [f"  your memory in {path} ({os.path.getsize(path) / 1e6:.1f} MB)" for path in stores]
    lines.append(f"  the settings, logs and config backups in {installer.home.folder}")
    lines += [f"It also undoes the project install in {project}." for project in projects]
    if os.path.exists(installer.home.team_file):
        lines.append("What is on your team's server stays there.")
    lines.append("The embedding model stays in Hugging Face's cache, which other programs share.")
    lines.append("To keep a copy, first run `cavemem export FILE`.")
    warn("\n".join(lines))
    confirm("Delete all of it? (--yes skips this question)", abort=True)
