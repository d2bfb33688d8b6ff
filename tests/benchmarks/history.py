"""Search and compression on real Claude Code sessions: a folder laid out as ~/.claude/projects.

The questions are about the test data of github.com/daaain/claude-code-log, and model-labelled.
"""

import argparse
import random
import re
import shutil
from statistics import mean

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks import corpus
from cavemem.context.tokens import estimate
from cavemem.search import compression, terse
from support import stores

# The start of the session's id, and a question that it answers.
QUESTIONS = [
    ("7acd", "which dev server did we pick for the sound recorder?"),
    ("7acd", "how did we replace the deprecated audio processing API?"),
    ("7acd", "what was done to make recording work in other browsers?"),
    ("07f2", "when did we add total token usage to the project index page?"),
    ("07f2", "where does the last interaction time on the index come from?"),
    ("0d3a", "how does the timeline hide filtered message types?"),
    ("0d3a", "why did we switch to group visibility in vis-timeline?"),
    ("12a5", "why were the browser tests failing after the big refactoring?"),
    ("3261", "how did we fix the possibly unbound attribute warning on the cache version?"),
    ("37f8", "why were the cross-session navigation links removed?"),
    ("37f8", "how did the session navigation go missing from the combined transcript?"),
    ("37f8", "do session pages link back to the combined transcript?"),
    ("71c9", "how is a project's display name chosen from its working directories?"),
    ("71c9", "least nested path or most recent one?"),
    ("8948", "does the TUI regenerate the session HTML before opening it?"),
    ("937c", "what fixed the MockStyles type error in the TUI tests?"),
    ("937c", "why did the row expansion test break?"),
    ("aa5c", "are there tests for cache version compatibility?"),
    ("aa5c", "what happens when the cache was written by an older version?"),
    ("b45a", "how do we get the timestamp from the different Pydantic entry types?"),
    ("cbc0", "which tests were updated after we simplified path selection?"),
    ("fe86", "how was continuous integration set up?"),
    ("fe86", "does the workflow run on every push or only on main?"),
    ("fe86", "how did we try the GitHub Action locally?"),
]


def prepare(box, folder):
    shutil.copytree(folder, box.home / ".claude" / "projects")
    box.cli("import", "--history")
    corpus.embed(box)


def questions(box, semantic):
    ranks = []
    with stores.memory_of(box) as memory:
        for session, question in QUESTIONS:
            hits = memory.search(question, 10, all_projects=True, semantic=semantic)
            ranks.append(
                next(
                    (n for n, hit in enumerate(hits, 1) if hit["session_id"].startswith(session)),
                    99,
                )
            )
    return f"right session first {sum(r == 1 for r in ranks)}, in the top three {sum(r <= 3 for r in ranks)}, of {len(ranks)}"


def output_compression(box, tokens):
    """Two or three words of a random line of long output; does recall bring that line back?"""
    chance = random.Random(1)
    long = box.sql(
        "SELECT r.id, r.text, p.uuid FROM records r JOIN projects p ON p.id = r.project "
        "WHERE kind = 'tool_call' AND length(text) > 2000 ORDER BY r.id"
    )
    kept = recalled = stored = sent = 0
    for _ in range(200):
        id_, text, project = chance.choice(long)
        line = chance.choice(
            [line for line in text.split("\n") if len(re.findall(r"[A-Za-z]{3,}", line)) >= 3]
        )
        query = " ".join(chance.sample(re.findall(r"[A-Za-z]{3,}", line), chance.choice([2, 3])))
        with stores.memory_of(box, project) as memory:
            kept += line.strip() in compression.record_text(
                memory.store.records.find(id_), "full", query
            )
            hits = memory.recall(query)["hits"]
            stored += sum(tokens(memory.recover(hit["id"])["text"]) for hit in hits)
        sent += sum(tokens(hit["text"]) for hit in hits)
        recalled += any(line.strip() in hit["text"] for hit in hits)
    return f"hits are {1 - sent / stored:.0%} smaller, and of 200 lines {kept} stay in their own record and {recalled} are in the top five hits"


def prose_compression(box, tokens):
    texts = [
        text for (text,) in box.sql("SELECT text FROM records WHERE kind IN ('prompt', 'answer')")
    ]
    whole = sum(map(tokens, texts))
    savings = (
        f"{level} {1 - sum(tokens(terse.prose(t, level)) for t in texts) / whole:.1%}"
        for level in terse.LEVELS
    )
    return f"{', '.join(savings)}; our estimate is {mean(map(estimate, texts)) * len(texts) / whole:.2f} of the count"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    gpt2 = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))

    def count(text):
        return len(gpt2.encode(text).ids)

    with corpus.sandbox() as home:
        prepare(home, parser.parse_args().folder)
        print("questions, hybrid: ", questions(home, semantic=True))
        print("questions, keyword:", questions(home, semantic=False))
        print("tool output:", output_compression(home, count))
        print("prose:", prose_compression(home, count))
