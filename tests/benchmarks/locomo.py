"""Retrieval on LoCoMo (Maharana et al., 2024), with its authors' evidence labels.

One project a conversation, one record a turn, each question as typed, categories 1 to 4.
"""

import argparse
import json
import re
from datetime import UTC, datetime
from statistics import mean

from benchmarks import corpus
from support import stores


def load(box, sample):
    """Returns each record's turn label, by its time."""
    labels, talk = {}, sample["conversation"]
    for name in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        day = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        start = int(day.replace(tzinfo=UTC).timestamp()) * 1000
        texts = [
            f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip()
            for turn in talk[name]
        ]
        stores.fill(box, texts, session=f"{sample['sample_id']}-{name}", ts=start)
        labels |= {start + n: turn["dia_id"] for n, turn in enumerate(talk[name], 1)}
    return labels


def measure(conversations, semantic):
    recall, first = [], []
    for box, questions, labels in conversations:
        with stores.memory_of(box) as memory:
            for question in questions:
                gold = set(re.findall(r"D\d+:\d+", str(question["evidence"]))) & set(
                    labels.values()
                )
                if gold and question["category"] != 5:
                    hits = memory.search(question["question"], 10, semantic=semantic)
                    found = [labels[memory.store.records.find(hit["id"]).ts] for hit in hits] or [
                        ""
                    ]
                    recall.append(len(gold & set(found)) / len(gold))
                    first.append(found[0].split(":")[0] in {turn.split(":")[0] for turn in gold})
    return f"turn recall@10 {100 * mean(recall):.1f}, session hit@1 {100 * mean(first):.1f}"


def prepare(box, samples):
    conversations = []
    for sample in samples:
        project = box.repository(sample["sample_id"])
        conversations.append((project, sample["qa"], load(project, sample)))
    corpus.embed(box)
    return conversations


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=argparse.FileType(encoding="utf-8"))
    with corpus.sandbox() as home:
        loaded = prepare(home, json.load(parser.parse_args().file))
        print("hybrid: ", measure(loaded, semantic=True))
        print("keyword:", measure(loaded, semantic=False))
