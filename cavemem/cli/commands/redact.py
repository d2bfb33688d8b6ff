"""`cavemem redact`."""

import click

from cavemem.base.text import counted
from cavemem.cli.opening import checked_home
from cavemem.cli.ui.output import confirm, fitted
from cavemem.cli.ui.reporting import json_option, report, tell
from cavemem.forgetting.redaction import Redaction
from cavemem.store import Store

_SHOWN = 10


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change; change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def redact(dry_run: bool, yes: bool) -> None:
    """Mask the secrets in what is already stored.

    This applies today's rules and exclusions to every project, and cannot be undone.
    """
    keep_open = click.get_current_context().with_resource
    plans = []
    for home in checked_home().every_store():
        store = keep_open(Store.open(home))
        store.catch_up()
        plans.append(Redaction(store))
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
    elif shown and dry_run:
        tell(shown)
    warnings = []
    if not dry_run:
        warnings = [warning for plan in plans for warning in plan.apply()]
    if not count:
        said = "No stored record matches the rules."
    elif dry_run:
        said = f"Would mask {counted(count, 'record')}."
    else:
        said = (
            f"Masked {counted(count, 'record')}. Exports and the IDEs' transcripts are unchanged."
        )
    result = {"dry_run": dry_run, "records": count, "backups": backups, "warnings": warnings}
    report(result, said, warnings)
