"""`cavemem reindex`."""

import click

from cavemem.base.text import counted
from cavemem.cli.memories import every_store
from cavemem.cli.output import json_option, progress, say, say_json
from cavemem.memory import embeddings, replies


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Rebuild the keyword index and the vectors, fetching the model if need be."""
    done = []
    for store in every_store():
        with progress("Embedding", store.records.count()) as advance:
            done.append(embeddings.reindex(store, advance))
    total = sum(one["records"] for one in done)
    if as_json:
        say_json(done[0] | {"records": total})
    else:
        say(f"Indexed {counted(total, 'record')}. Search: {describe_search(done[0]['embedding'])}")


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
