"""`cavemem reindex`."""

import click

from cavemem.base.text import counted
from cavemem.cli.opening import open_main_memory
from cavemem.cli.ui.output import progress
from cavemem.cli.ui.reporting import json_option, report
from cavemem.memory import replies


@click.command()
@json_option
def reindex() -> None:
    """Rebuild the keyword index and the vectors, fetching the model if need be."""
    done = []
    for memory in open_main_memory().in_every_store():
        with progress("Embedding", memory.store.records.count()) as advance:
            done.append(memory.reindex(advance))
    total = sum(one["records"] for one in done)
    said = f"Indexed {counted(total, 'record')}. Search: {describe_search(done[0]['embedding'])}"
    report(done[0] | {"records": total}, said)


def describe_search(state: replies.EmbeddingState) -> str:
    if not state["embedded"]:
        return f"by keyword ({state['why']})" if state["why"] else "by keyword"
    total = state["embedded"] + state["waiting"] + state["set_aside"]
    parts = [f"hybrid, {state['embedded']:,} of {total:,} embedded with {state['model']}"]
    if state["set_aside"]:
        parts.append(f"{state['set_aside']:,} refused and set aside")
    if state["why"]:
        parts.append(state["why"])
    return "; ".join(parts)
