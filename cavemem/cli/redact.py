"""`cavemem redact`."""

import click

from cavemem.base.text import counted
from cavemem.cli.memories import every_store
from cavemem.cli.output import confirm, fitted, json_option, say, say_json, warn
from cavemem.forgetting.redaction import Redaction

_SHOWN = 10


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change; change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def redact(dry_run: bool, yes: bool, as_json: bool) -> None:
    """Mask the secrets in what is already stored.

    This applies today's rules and exclusions to every project, and cannot be undone.
    """
    plans = [Redaction(store) for store in every_store()]
    previews = [line for plan in plans for line in plan.previews(_SHOWN)][:_SHOWN]
    count = sum(len(plan.ids) for plan in plans)
    backups = sorted({path for plan in plans for path in plan.backups_to_delete()})
    is_asked = bool(count) and not (yes or dry_run)
    shown = "\n".join([*previews, *(f"Backup to delete: {path}" for path in backups)])
    if is_asked:
        click.echo(fitted(shown), err=True)
        confirm(
            f"Mask {counted(count, 'record')} for good? (--yes skips this question)", abort=True
        )
    elif shown and dry_run and not as_json:
        say(shown)
    warnings = []
    if not dry_run:
        warnings = [warning for plan in plans for warning in plan.apply()]
    if as_json:
        say_json({"dry_run": dry_run, "records": count, "backups": backups, "warnings": warnings})
        return
    for warning in warnings:
        warn(warning)
    if not count:
        say("No stored record matches the rules.")
    elif dry_run:
        say(f"Would mask {counted(count, 'record')}.")
    else:
        say(f"Masked {counted(count, 'record')}. Exports and the IDEs' transcripts are unchanged.")
