"""`cavemem search`."""

import click

from cavemem.cli.memories import open_memory, project_option
from cavemem.cli.output import json_option, say, say_json, warn


# A query may look like an option: `--force failed`.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1)
@click.option("--limit", type=int, metavar="N", help="Most hits to show.")
@click.option("--file", metavar="PATH", help="Only records about this file or folder.")
@project_option
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--type", "type_", metavar="T", help="prompt, tool_call, answer, decision...")
@click.option("--since", metavar="D", help="An ISO date or time, or an age such as 3d.")
@click.option("--before", metavar="D", help="Likewise.")
@click.option("--no-semantic", is_flag=True, help="Search by keyword alone.")
@json_option
def search(
    query: tuple[str, ...],
    limit: int | None,
    file: str | None,
    project: str | None,
    all_projects: bool,
    type_: str | None,
    since: str | None,
    before: str | None,
    no_semantic: bool,
    as_json: bool,
) -> None:
    """Search memory with any text: a question, an error, an identifier."""
    if stray := [word for word in query if word.startswith("--") and " " not in word and query[1:]]:
        raise click.UsageError(
            f"No such option: {stray[0]}. To search for it, quote the whole query."
        )
    if not (query or file or since or before):
        raise click.UsageError("Give a QUERY, or --file, --since or --before.")
    memory = open_memory(project)
    hits = memory.search(
        " ".join(query),
        limit,
        file=file,
        type=type_,
        since=since,
        before=before,
        all_projects=all_projects,
        semantic=not no_semantic,
    )
    notice = memory.workspace.notice
    if notice:
        warn(notice, "Note")
    if as_json:
        say_json({"hits": hits} | ({"note": notice} if notice else {}))
        return
    for hit in hits:
        marks = [hit["kind"]]
        if "project" in hit:
            marks.append(f"in {hit['project']}")
        if "status" in hit:
            marks.append(hit["status"])
        if "superseded_by" in hit:
            marks.append("superseded")
        if "author" in hit:
            marks.append(f"by {hit['author']}")
        say(f"#{hit['id']}  {hit['ts'][:16]}Z  {', '.join(marks)}", "cyan")
        say(f"    {hit['snippet']}")
    if not hits and all_projects:
        say("Nothing found.")
    elif not hits:
        say("Nothing found. --all-projects searches beyond this project.")
