"""`cavemem init`, `project` and `prune`."""

import os
from collections import Counter

import click

from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.cli.opening import checked_home, open_main_memory, open_memory
from cavemem.cli.ui.items import Table
from cavemem.cli.ui.output import warn
from cavemem.cli.ui.reporting import json_option, report
from cavemem.transfer import project_store


@click.command()
@click.option("--adopt", is_flag=True, help="Use the .cavemem/ that is there, as after a move.")
@json_option
def init(adopt: bool) -> None:
    """Keep this project's memory in a .cavemem/ folder at its root."""
    done = project_store.create(checked_home(), locate(os.getcwd()), adopt)
    for warning in done.warnings:
        warn(warning)
    said = (
        f"This project's memory is in {done.database}; {counted(done.moved, 'record')} moved there."
    )
    report({"database": done.database, "moved": done.moved}, said)


@click.group()
def project() -> None:
    """List, join, split and name projects."""


@project.command("list")
@json_option
def list_() -> None:
    """List every project."""
    found = [one for memory in open_main_memory().in_every_store() for one in memory.projects()]
    rows = [(p["name"], f"{p['records']:,}", ", ".join(p["paths"] + p["remotes"])) for p in found]
    report({"projects": found}, [Table(("Project", "Records", "Known as"), rows, numbers=(1,))])


@project.command()
@click.argument("source")
@click.argument("into", required=False)
@json_option
def merge(source: str, into: str | None) -> None:
    """Move SOURCE's memory INTO another project, by default this one."""
    done = open_memory(into).merge(source)
    report(done, f"Moved {counted(done['moved'], 'record')}.")


@project.command()
@click.argument("checkout")
@json_option
def split(checkout: str) -> None:
    """Make the folder CHECKOUT a project of its own.

    Its sessions and notes go along.
    """
    done = open_memory().split(checkout)
    report(
        done,
        f"{done['project']} is a project of its own; {counted(done['moved'], 'record')} moved.",
    )


@project.command()
@click.argument("name")
@json_option
def rename(name: str) -> None:
    """Give this project a NAME of your own."""
    done = open_memory().rename(name)
    report(done, f"This project is now named {done['project']}.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Count what would go; delete nothing.")
@json_option
def prune(dry_run: bool) -> None:
    """Delete old records, as the retention settings say.

    By default they keep everything.
    """
    kinds: Counter[str] = Counter()
    for memory in open_main_memory().in_every_store():
        kinds.update(memory.prune(dry_run))
    lines = [f"{'Would delete' if dry_run else 'Deleted'} {counted(kinds.total(), 'record')}."]
    lines += [f"  {kind}: {count:,}" for kind, count in kinds.items()]
    if not kinds.total():
        lines.append("Nothing is past the retention settings, which `cavemem config show` lists.")
    report({"dry_run": dry_run, "records": kinds.total(), "kinds": kinds}, "\n".join(lines))
