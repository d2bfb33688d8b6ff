"""`cavemem review`."""

import click

from cavemem.base.text import one_line
from cavemem.cli.memories import open_memory, project_option
from cavemem.cli.output import json_option, say, say_json
from cavemem.memory.reviews import ACTIONS


@click.command()
@click.argument("id_", metavar="[ID", required=False)
@click.argument("action", metavar="ACTION]", type=click.Choice(list(ACTIONS)), required=False)
@click.option("--resolution", metavar="TEXT", help="The answer, when resolving a question.")
@project_option
@click.option("--all-projects", is_flag=True, help="List what is pending everywhere.")
@json_option
def review(
    id_: str | None,
    action: str | None,
    resolution: str | None,
    project: str | None,
    all_projects: bool,
    as_json: bool,
) -> None:
    """List what is pending, or confirm, reject (delete), deprecate or resolve a record."""
    memory = open_memory(project)
    if id_ and not action:
        raise click.UsageError(f"Say what to do with it: {', '.join(ACTIONS)}.")
    if id_ and action:
        say_json(memory.review(id_, action, resolution))
    elif as_json:
        say_json({"records": memory.pending(all_projects=all_projects)})
    else:
        pending = memory.pending(all_projects=all_projects)
        for record in pending:
            say(f"#{record['id']}  {record['ts'][:10]}  {record['kind']}", "cyan")
            say(f"    {one_line(record['content'], 400)}")
        say("`cavemem review ID confirm` accepts one." if pending else "Nothing awaits review.")
