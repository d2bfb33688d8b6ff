"""`cavemem review`."""

from collections.abc import Iterator

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted, one_line
from cavemem.cli.commands.forget import report_forgotten
from cavemem.cli.commands.notes import in_editor
from cavemem.cli.commands.remember import number
from cavemem.cli.opening import open_memory, project_option
from cavemem.cli.ui import layout, records
from cavemem.cli.ui.items import BLANK, Item, Line, Styled, faint
from cavemem.cli.ui.output import can_ask, say, warn
from cavemem.cli.ui.reporting import json_option, report, wants_json
from cavemem.memory import replies
from cavemem.memory.arguments import ACTIONS
from cavemem.memory.facade import Memory

_WIDTH = 400
_QUOTES = 4


@click.command()
@click.argument("id_", metavar="[ID]", required=False)
@click.argument("action", metavar="[ACTION]", type=click.Choice(list(ACTIONS)), required=False)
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
) -> None:
    """Go through what agents have proposed, or judge a record.

    ACTION is confirm, reject (which deletes it), deprecate or resolve.
    """
    if id_ and not action:
        raise click.UsageError(
            f"Give a record's id, and then one of: {', '.join(ACTIONS)}. "
            "`cavemem show ID` shows the record first."
        )
    memory = open_memory(project)
    if not id_ and can_ask() and not (wants_json() or all_projects) and memory.pending():
        _walk(memory)
        return
    if not (id_ and action):
        pending = memory.pending(all_projects=all_projects)
        report({"records": pending}, _listed(memory.proposals(all_projects), all_projects))
        return
    previews = memory.previews([id_])
    done = memory.review(id_, action, resolution)
    if "forgotten" in done:
        report_forgotten(done, previews)
    else:
        said = f"{number(done['id'])} is {done['status']}."
        report(done, said, done.get("warnings", ()), json_on_a_pipe=True)


def _walk(memory: Memory) -> None:
    """Rejecting rewrites the store, so that is done once, at the end."""
    proposals = memory.proposals(all_projects=False)["proposals"]
    proposals.sort(key=lambda proposal: -proposal["record"].get("sessions", 0))
    confirmed, rejected = 0, []
    try:
        for position, proposal in enumerate(proposals, 1):
            layout.show(_described(proposal, with_project=False))
            id_, key = str(proposal["record"]["id"]), ""
            question = f"{position}/{len(proposals)}  [c]onfirm, [r]eject, [e]dit, [s]kip or [q]uit"
            while key not in ("c", "r", "e", "s", "q"):
                key = click.prompt(question, "s", show_default=False).strip().lower()[:1]
            if key == "q":
                break
            try:
                if memory.record(id_).status != "pending":
                    raise CavememError(f"#{id_} has been decided elsewhere.")
                rejected += [id_] * (key == "r")
                if key == "c":
                    memory.review(id_, "confirm")
                # An edited text is the user's own, and applies at once.
                confirmed += key == "c" or (key == "e" and "supersedes" in in_editor(memory, id_))
            except CavememError as error:
                warn(str(error))
    finally:
        if rejected:
            memory.forget(*rejected)
        say(f"Confirmed {confirmed}, rejected {len(rejected)}, left {len(memory.pending())}.")


def _described(proposal: replies.Proposal, with_project: bool) -> Iterator[Item]:
    yield records.record_heading(proposal["record"])
    yield Line([one_line(proposal["record"]["content"], _WIDTH)], indent=4)
    for quote in proposal["quotes"][-_QUOTES:]:
        yield Line([f'"{one_line(quote["text"], _WIDTH)}" ', faint(f"#{quote['id']}")], indent=6)
    origin = f"Proposed by {proposal['proposer']}"
    if with_project and "project" in proposal:
        origin += f", in {proposal['project']}"
    if "ref" in proposal:
        origin += f" (review it with --project {proposal['ref']})"
    yield Line([faint(origin)], indent=4)
    yield from _rivals("Would replace", proposal["replaces"])
    yield from _rivals("Overtaken by the newer", proposal["overtaken_by"])


def _listed(found: replies.Proposals, with_projects: bool) -> Iterator[Item]:
    shown, elsewhere = found["proposals"], found["elsewhere"]
    for proposal in shown:
        yield from (*_described(proposal, with_projects), BLANK)
    hint = "Nothing awaits review here." if elsewhere else "Nothing awaits review."
    if shown:
        hint = "`cavemem review ID confirm` accepts one, and `reject` deletes it."
    if elsewhere:
        hint += f" --all-projects lists {counted(elsewhere, 'pending record')} of other projects."
    yield Line([hint])


def _rivals(label: str, records: list[replies.Record]) -> Iterator[Item]:
    for record in records:
        lead = Styled(f"{label} #{record['id']}: ", "yellow")
        yield Line([lead, one_line(record["content"], _WIDTH)], indent=4)
