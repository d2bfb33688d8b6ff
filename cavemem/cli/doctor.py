"""`cavemem doctor`."""

import sys
from dataclasses import asdict

import click

from cavemem.base.text import counted
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.output import json_option, say, say_json
from cavemem.doctor import examine

_COLOURS = {"ok": None, "warn": "yellow", "fail": "red"}


@click.command()
@ide_option
@click.option("--fix", is_flag=True, help="Repair what is cavemem's own.")
@click.option("--verbose", "-v", is_flag=True, help="List the checks that pass, too.")
@json_option
def doctor(ides: tuple[str, ...], fix: bool, verbose: bool, as_json: bool) -> None:
    """Run the hooks and the server as each IDE would, and say what is wrong."""
    installer = open_installer(name_skipped=False, repairing=True)
    named = [installer.host.adapter(ide) for ide in dict.fromkeys(ides)]
    repairs = list(examine.repair(installer, named)) if fix else []
    checks = list(examine.checks(installer, named))
    statuses: list[str] = [finding.status for _, finding in checks]
    if as_json:
        listed = [{"ide": ide, **asdict(finding)} for ide, finding in checks]
        say_json({"checks": listed} | ({"repairs": repairs} if fix else {}))
    else:
        for repair in repairs:
            say(repair)
        for ide, finding in checks:
            if verbose or finding.status != "ok":
                name = f"{ide} {finding.name}" if ide else finding.name
                say(f"{finding.status:4}  {name}: {finding.detail}", _COLOURS[finding.status])
                if finding.fix:
                    say(f"      {finding.fix}")
        tally = [f"{counted(statuses.count('ok'), 'check')} passed"]
        tally += [
            counted(n, word)
            for s, word in (("warn", "warning"), ("fail", "failure"))
            if (n := statuses.count(s))
        ]
        say(", ".join(tally) + ".")
    sys.exit("fail" in statuses)
