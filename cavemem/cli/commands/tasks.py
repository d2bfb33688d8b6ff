"""`cavemem tasks`: seeing what is open, and correcting it."""

import click

from cavemem.base.project import Place
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers
from cavemem.cli.ui.items import Item, Line, Table, faint
from cavemem.cli.ui.output import when
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import replies

_ids = click.argument(
    "ids", metavar="ID...", nargs=-1, required=True, shell_complete=completers.tasks
)


@click.group(invoke_without_command=True)
@click.option("--all", "with_done", is_flag=True, help="Also the finished and the closed.")
@project_option
@click.option("--all-projects", is_flag=True, help="In every project.")
@json_option
@click.pass_context
def tasks(ctx: click.Context, with_done: bool, project: str | None, all_projects: bool) -> None:
    """List the open tasks; close, reopen or rename one."""
    if ctx.invoked_subcommand:
        return
    here = open_memory(project)
    found = []
    for memory in here.in_every_store() if all_projects else [here] if here.has_store else []:
        found += memory.tasks(with_done=with_done, all_projects=all_projects)
    if all_projects:
        found.sort(key=lambda task: task["updated_at"], reverse=True)
    none = "No task has been captured." if with_done else "No task is open. --all lists the others."
    report({"tasks": found}, _table(found) if found else none)


def _table(found: list[replies.ListedTask]) -> list[Item]:
    rows = [
        (
            task["id"] + " *" * task["is_next"],
            task["title"],
            task["status"],
            when(task["updated_at"]),
            task["ide"],
            " ".join(
                filter(
                    None, [task.get("project") or Place(task["worktree"], "").name, task["branch"]]
                )
            ),
        )
        for task in found
    ]
    legend = [Line([faint('* is the one that "continue" would take here.')])]
    table = Table(("Task", "Title", "Status", "Updated", "IDE", "Where"), rows)
    return [table, *(legend if any(task["is_next"] for task in found) else ())]


def _changed(done: list[replies.ListedTask], verb: str) -> None:
    report({"tasks": done}, "\n".join(f"{verb} {task['id']}: {task['title']}" for task in done))


@tasks.command()
@_ids
@project_option
@json_option
def close(ids: tuple[str, ...], project: str | None) -> None:
    """Never offer these tasks again. Their records stay."""
    _changed(open_memory(project).change_tasks(*ids, status="closed"), "Closed")


@tasks.command()
@_ids
@project_option
@json_option
def reopen(ids: tuple[str, ...], project: str | None) -> None:
    """Offer a closed, finished or old task again."""
    _changed(open_memory(project).change_tasks(*ids, status="unfinished"), "Reopened")


@tasks.command()
@click.argument("id_", metavar="ID", shell_complete=completers.tasks)
@click.argument("title")
@project_option
@json_option
def rename(id_: str, title: str, project: str | None) -> None:
    """Give a task a TITLE, which it then keeps."""
    _changed(open_memory(project).change_tasks(id_, title=title), "Renamed")
