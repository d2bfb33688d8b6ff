"""`cavemem pause` and `resume`."""

import click

from cavemem.base import clock
from cavemem.base.errors import CavememError
from cavemem.base.project import Place
from cavemem.cli.opening import checked_home, open_memory
from cavemem.cli.ui.reporting import json_option, report
from cavemem.privacy.pauses import Pause, Pauses


@click.command()
@click.option("--for", "duration", metavar="TIME", help="Such as 45m, 2h or 1d.")
@click.option("--project", metavar="P", help="A project's name or path.  [default: all projects]")
@json_option
def pause(duration: str | None, project: str | None) -> None:
    """Stop capture and injection for a while.

    What happens in the meantime is never imported later.
    """
    length = None if duration is None else clock.duration(duration)
    begun = Pauses(checked_home()).begin(_place(project), length)
    report({"paused": [shown(begun)]}, f"Capture is {begun.describe()}.")


@click.command()
@click.option("--project", metavar="P", help="End only this project's pause.")
@json_option
def resume(project: str | None) -> None:
    """End a pause."""
    pauses = Pauses(checked_home())
    ended = pauses.end(_place(project))
    lines = ["The pause has ended." if ended else "There was no pause to end."]
    lines += [f"Capture is still {other.describe()}." for other in pauses.running()]
    report({"resumed": len(ended), "paused": list(map(shown, pauses.running()))}, "\n".join(lines))


def shown(pause: Pause) -> dict[str, str | None]:
    until = None if pause.end == clock.LAST else clock.iso(pause.end)
    return {"project": pause.root or None, "since": clock.iso(pause.start), "until": until}


def _place(project: str | None) -> Place | None:
    if project is None:
        return None
    memory = open_memory(project)
    if not memory.place.root:
        memory.counts()  # for an unknown name, this lists the known ones
        raise CavememError(f"No folder of {project!r} is on this machine. Give its path.")
    return memory.place
