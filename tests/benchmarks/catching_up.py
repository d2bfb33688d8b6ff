"""Prints every catch-up that real sessions would have been given, for a reader to judge.

The sessions are imported. Their records are then replayed into an empty store, all sessions together
and with the clock at each record's time. A session is briefed when it starts.
"""

import argparse
from statistics import median
from unittest import mock

from benchmarks import corpus, size
from cavemem.base import clock
from cavemem.base.project import Place
from cavemem.base.text import one_line
from cavemem.capture.replies import Replier
from cavemem.plugin.events import ContextRules, Event
from cavemem.store.model import EVENTS, Cleared, Visit, chronologically
from support import stores

RULES = ContextRules(briefing=("start",), hints=("prompt",))


def replay(source, store):
    """Yields each prompt, with what it brings."""
    sessions = {session.key: session for session in source.sessions.every(None)}
    records = [one for key in sessions for one in source.states.records_after(key, 0)]
    started = set()
    for record in sorted((one for one in records if one.kind in EVENTS), key=chronologically):
        session = sessions[record.session_key]
        place = Place(f"/project-{session.project}", session.worktree)
        visit = Visit(session.id, session.ide, session.cwd, place, record.ts)
        draft = Cleared(*record.draft())
        with mock.patch.object(clock, "now", lambda ts=record.ts: ts):
            if session.key not in started:
                started.add(session.key)
                tell(store, visit, "start", None)
            if record.kind == "prompt" and not record.details.agent:
                yield record, tell(store, visit, "prompt", draft)
            else:
                with store.unflushed_transaction():
                    store.file(visit, draft)


def tell(store, visit, kind, draft):
    with store.unflushed_transaction():
        filed = store.file(visit, draft)
    return Replier(store, visit, filed, RULES).context(
        kind, Event(kind, visit.session, visit.cwd), draft, [], {}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    prompts, sizes = 0, []
    with corpus.sandbox() as first, corpus.sandbox() as second:
        size.lay_out(first, parser.parse_args().archive)
        first.cli("import", "--history")
        second.configure(context={"promptRecall": False, "handoff": False})
        with stores.store_of(first) as imported, stores.store_of(second) as empty:
            for prompt, text in replay(imported, empty):
                prompts += 1
                if text:
                    sizes.append(len(text.encode()))
                    print(f"{prompt.ide} {prompt.session} {clock.iso(prompt.ts)}")
                    print(
                        f"PROMPT: {one_line(prompt.input, 200)}", *text.split("\n")[2:-1], sep="\n"
                    )
                    print()
    print(
        f"{len(sizes)} of {prompts} prompts bring a catch-up, of {median(sizes):.0f} bytes at the median"
    )
