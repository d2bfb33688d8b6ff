"""Recall and abstention on coding notes. Thresholds are chosen on the even lines alone."""

from pathlib import Path
from statistics import mean

from benchmarks import corpus
from support import stores


def lines():
    text = Path(__file__).with_name("coding_set.txt").read_text()
    return [line.split(" | ") for line in text.splitlines() if not line.startswith("#")]


def prepare(box):
    """All notes go into one store. Returns the lines, each with its note's id for the note."""
    with stores.memory_of(box) as memory:
        cases = [(memory.remember(note)["id"], *questions) for note, *questions in lines()]
    corpus.embed(box)
    return cases


def measure(box, cases):
    with stores.memory_of(box) as memory:

        def recalled(query):
            return next((hit["id"] for hit in memory.recall(query)["hits"]), None)

        sharing, avoiding = (mean(recalled(case[n]) == case[0] for case in cases) for n in (1, 2))
        searched = mean(
            [f"mem_{hit['id']}" for hit in memory.search(case[2], 1)] == [case[0]] for case in cases
        )
        wrong = mean(recalled(case[3]) is not None for case in cases)
    return f"right note first: {sharing:.0%} sharing words, {avoiding:.0%} avoiding them ({searched:.0%} by search); near misses hit: {wrong:.0%}"


if __name__ == "__main__":
    with corpus.sandbox() as home:
        every = prepare(home)
        for provider in ("local", "none"):
            home.configure(embedding={"provider": provider})
            for name, half in (("tuning half  ", every[::2]), ("held-out half", every[1::2])):
                print(f"{provider:5} {name}", measure(home, half))
