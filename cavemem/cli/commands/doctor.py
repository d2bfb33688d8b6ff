"""`cavemem doctor`."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

import click

from cavemem.base.text import counted
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.ui.items import Item, Line, Styled, Table
from cavemem.cli.ui.reporting import json_option, report
from cavemem.doctor import examine

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@ide_option
@click.option("--fix", is_flag=True, help="Repair what is cavemem's own.")
@click.option("--verbose", "-v", is_flag=True, help="List the checks that pass, too.")
@json_option
def doctor(ides: tuple[str, ...], fix: bool, verbose: bool) -> None:
    """Check that everything works, and say how to fix what does not.

    The hooks and the server are run as each IDE would run them.
    """
    installer = open_installer(name_skipped=False, repairing=True)
    named = [installer.host.adapter(ide) for ide in dict.fromkeys(ides)]
    repairs = list(examine.repair(installer, named)) if fix else []
    checks = list(examine.checks(installer, named))
    listed = [{"ide": ide, **asdict(finding)} for ide, finding in checks]
    result = {"checks": listed} | ({"repairs": repairs} if fix else {})
    report(result, _laid_out(repairs, checks, verbose))
    sys.exit(any(finding.status == "fail" for _, finding in checks))


def _laid_out(repairs: list[str], checks: list[examine.Check], verbose: bool) -> Iterator[Item]:
    yield from (Line([repair]) for repair in repairs)
    for ide, finding in checks:
        if verbose or finding.status != "ok":
            name = f"{ide} {finding.name}" if ide else finding.name
            status = Styled(f"{finding.status:4}", _COLOURS[finding.status])
            yield Table((), [(status, f"{name}: {finding.detail}")])
            if finding.fix:
                yield Line([finding.fix], indent=6)
    counts = Counter(finding.status for _, finding in checks)
    tally = [f"{counted(counts['ok'], 'check')} passed"]
    if counts["warn"]:
        tally.append(counted(counts["warn"], "warning"))
    if counts["fail"]:
        tally.append(counted(counts["fail"], "failure"))
    yield Line([", ".join(tally) + "."])
