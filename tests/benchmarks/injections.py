"""Prints every hint that real sessions would have been given, for a reader to judge.

The sessions are imported, and their records are then replayed in order into an empty store.
"""

import argparse
from collections import Counter

from benchmarks import corpus, size
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.context import fixes, hints, prose
from cavemem.store.model import Cleared, Visit
from cavemem.work import phrases, tasks
from support import stores

TOKENS = 300


def replay(source, store):
    """Yields each prompt or failure, with what it brings."""
    for session in sorted(source.sessions.every(None), key=lambda one: one.started_at):
        place = Place(f"/project-{session.project}", session.worktree)
        for record in source.states.records_after(session.key, 0):
            with store.unflushed_transaction():
                visit = Visit(session.id, session.ide, session.cwd, place, record.ts)
                filed = store.file(visit, Cleared(*record.draft()))
                if record.draft().is_request and not phrases.only_steers(record.text):
                    kind, told = "prompt", hints.for_prompt(store, record.text, filed, "", TOKENS)
                elif record.details.error:
                    kind, told = (
                        "error",
                        fixes.for_error(store, record.draft(), filed, TOKENS),
                    )
                else:
                    continue
                store.injections.claim(filed.session, record.ts, kind, told.text, 0, told.records)
            yield kind, record, told.text
        tasks.update_all(store)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    seen, given = Counter(), Counter()
    with corpus.sandbox() as first, corpus.sandbox() as second:
        size.lay_out(first, parser.parse_args().archive)
        first.cli("import", "--history")
        with stores.store_of(first) as imported, stores.store_of(second) as empty:
            for cause, event, text in replay(imported, empty):
                seen[cause] += 1
                given[cause] += bool(text)
                if text:
                    print(f"{cause.upper()}: {one_line(event.input, 200)}")
                    print(
                        *prose.error_lines(event.output, 2),
                        *text.split("\n")[1:-1],
                        sep="\n",
                        end="\n\n",
                    )
    print(*(f"{given[cause]} of {seen[cause]} {cause}s bring a hint" for cause in seen), sep="\n")
