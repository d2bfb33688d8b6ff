"""Does a new task bring up the earlier work that bears on it?

Plays each project's real sessions in order. A session's first prompt goes to the prompt hook and to
`search`, and then the session is imported. Two sessions count as related if both edited a file that
few of the project's sessions edit. That label is mechanical, and misses some true relations.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import corpus
from benchmarks.real_sessions import lay_out, projects
from support import stores

BATCH = 5  # sessions that are asked about before any of them is imported
COMMON = 0.15  # a file that a larger share of the sessions edit relates none of them


def rare_edits(sessions):
    edited = {one.id: {path for step in one.steps for path in step.edited} for one in sessions}
    counts = Counter(path for paths in edited.values() for path in paths)
    most = max(2, COMMON * len(sessions))
    return {
        name: {path for path in paths if counts[path] <= most} for name, paths in edited.items()
    }


def ask(box, session, prompt, past):
    """The earlier sessions in the order that `search` gives, those that the hook cites, and its text."""
    with stores.memory_of(box) as memory:
        ranked = [hit["session_id"] for hit in memory.search(prompt, 100)]
        said = box.session(session).prompt(prompt)
        cited = memory.get(re.findall(r"(?m)\(#(\d+)\)$", said))
    told = [record["session_id"] for record in cited if record["session_id"] in past]
    return [name for name in ranked if name in past], told, said


def play(sessions, keyword):
    edits, tally = rare_edits(sessions), defaultdict(list)
    with corpus.sandbox() as box:
        box.configure(embedding={"provider": "none" if keyword else "local"})
        for start in range(0, len(sessions), BATCH):
            past, batch = {one.id for one in sessions[:start]}, sessions[start : start + BATCH]
            for one in batch if past else ():
                prompt = next((step.text for step in one.steps if step.kind == "prompt"), "")
                if not prompt or not edits[one.id]:
                    continue
                related = {other for other in past if edits[other] & edits[one.id]}
                ranked, told, said = ask(
                    box, one.id, prompt.replace(one.cwd, str(box.project)), past
                )
                tally["lines from a related session"] += [100 * (name in related) for name in told]
                tally["bytes"].append(len(said.encode()))
                if related:
                    tally["related work brought"].append(100 * bool(related & {*told}))
                    tally["search: related first"].append(100 * bool(related & {*ranked[:1]}))
                else:
                    tally["silent where none is related"].append(100 * (not said))
            files = [lay_out(box, one) for one in batch]
            box.cli("import", "--history")
            for file in files:
                file.unlink(missing_ok=True)
            if not keyword:
                corpus.embed_waiting(box)
    return tally


def report(title, tally):
    print(title)
    for name, values in sorted(tally.items()):
        print(f"  {name:30} {mean(values or [0]):5.1f}  ({len(values)})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--keyword", action="store_true")
    options = parser.parse_args()
    together = defaultdict(list)
    for project, found in projects(options.corpus):
        if found:
            figures = play(found, options.keyword)
            report(project, figures)
            for measure, values in figures.items():
                together[measure] += values
    report("all", together)
