"""`cavemem reindex`."""

from typing import Any

import click

from cavemem.base.text import counted
from cavemem.cli.memories import open_memory
from cavemem.cli.output import json_option, progress, say, say_json


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Rebuild the keyword index and the vectors, fetching the model if need be."""
    done = []
    for store in open_memory().every_store():
        with progress("Embedding", store.overview()["records"]) as advance:
            done.append(store.reindex(advance))
    total = sum(one["records"] for one in done)
    if as_json:
        say_json(done[0] | {"records": total})
    else:
        say(f"Indexed {counted(total, 'record')}. Search: {describe_search(done[0]['embedding'])}")


def describe_search(state: dict[str, Any]) -> str:
    total = state["embedded"] + state["waiting"] + state["set_aside"]
    if not state["embedded"]:
        return "by keyword" + (f" ({state['why']})" if state["why"] else "")
    parts = [f"hybrid, {state['embedded']:,} of {total:,} embedded with {state['model']}"]
    parts += [f"{state['set_aside']:,} refused and set aside"] if state["set_aside"] else []
    return "; ".join(filter(None, [*parts, state["why"]]))
