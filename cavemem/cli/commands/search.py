"""`cavemem search`."""

import os
import re
from collections.abc import Iterator

import click

from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import completers, records
from cavemem.cli.ui.items import BLANK, Item, Line, Span, faint, name, strong
from cavemem.cli.ui.output import TIME_HELP, is_terminal, warn, when
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import replies
from cavemem.memory.arguments import Filter
from cavemem.search.query import terms


# A query may look like an option: `--force failed`.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1)
@click.option("--limit", type=int, metavar="N", help="Most hits to show.")
@click.option("--file", metavar="PATH", help="Only records about this file or folder.")
@project_option
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option(
    "--type",
    "type_",
    metavar="T",
    shell_complete=completers.kinds,
    help="prompt, tool_call, answer, decision...",
)
@click.option("--since", metavar="D", help=TIME_HELP)
@click.option("--before", metavar="D", help="The same forms as --since.")
@click.option("--ide", metavar="X", shell_complete=completers.ides, help="Only this IDE's records.")
@click.option(
    "--session", metavar="SESSION", shell_complete=completers.sessions, help="Only its records."
)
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
    ide: str | None,
    session: str | None,
    no_semantic: bool,
) -> None:
    """Search memory for a question, an error or an identifier."""
    if stray := [word for word in query if word.startswith("--") and " " not in word and query[1:]]:
        raise click.UsageError(
            f"No such option: {stray[0]}. To search for it, quote the whole query."
        )
    if not (query or file or since or before):
        raise click.UsageError("Give a QUERY, or --file, --since or --before.")
    words = " ".join(query)
    wanted = Filter(type_, None, since, before, file, all_projects, ide, session)
    found = open_memory(project).find(words, wanted, limit, semantic=not no_semantic)
    if found.note:
        warn(found.note, "Note")
    nothing = "Nothing found. --all-projects searches beyond this project."
    if all_projects:
        nothing = "Nothing found. Try fewer words or filters."
    report(found.reply(), _listed(found.hits, words) if found.hits else nothing)


def _listed(hits: list[replies.Hit], query: str) -> Iterator[Item]:
    roots = "|".join(re.escape(term.root) for term in terms(query) if term.root)
    found_words = rf"(?i)(?<![a-z])(?:{roots})[a-z]*" if roots else ""
    for hit in hits:
        marks: list[Span] = [strong(hit["kind"])]
        if "project" in hit:
            marks.append(f"in {hit['project']}")
        marks += records.marks(hit)
        if "ide" in hit:
            marks.append(faint(hit["ide"]))
        if "task" in hit:
            marks.append(faint(f"{hit['task']['id']} {hit['task']['status']}"))
        if os.path.isabs(hit.get("ref", "")):  # a store of its own, which numbers its records anew
            marks.append(faint(f"with --project {hit['ref']}"))
        spans: list[Span] = [name(f"#{hit['id']}"), "  ", faint(when(hit["ts"])), " "]
        for mark in marks:
            spans += [" ", mark, ","]
        yield Line(spans[:-1])
        yield Line([hit["snippet"]], indent=4, highlight=found_words)
    if is_terminal():
        yield from (BLANK, Line([faint("`cavemem show ID` opens one.")]))
