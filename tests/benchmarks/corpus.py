"""Invented text whose word frequencies follow Zipf's law, and stores filled with it."""

import itertools
import json
import random
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from cavemem.memory.models import embeddings
from cavemem.search import nearest
from support import stores
from support.sandbox import Sandbox

_RANDOM = random.Random(7)
_WORDS = ["".join(_RANDOM.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(50_000)]
_WEIGHTS = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(_WORDS))))


def text(words):
    return " ".join(_RANDOM.choices(_WORDS, cum_weights=_WEIGHTS, k=words))


@contextmanager
def sandbox():
    with tempfile.TemporaryDirectory() as root:
        yield Sandbox.create(Path(root), has_processes=True)


def fill(box, count):
    """Records of 30 words in one project, 100 to a session, every tenth a prompt."""
    file = box.home / "fill.jsonl"
    with file.open("w") as out:
        for n in range(count):
            session, ts = f"fill-{n // 100}", 1_760_000_000_000 + n * 1000
            if n % 100 == 0:
                row = {"id": session, "ide": "codex", "cwd": str(box.project), "started_at": ts}
                print(json.dumps({"type": "session", **row}), file=out)
            row = {
                "id": n,
                "session_id": session,
                "ts": ts,
                "kind": "tool_use" if n % 10 else "user_prompt",
            }
            print(json.dumps({"type": "observation", **row, "content": text(30)}), file=out)
    box.cli("import", file, timeout=3600)
    file.unlink()


def embed(box, first=None):
    with stores.memory_of(box) as memory:
        if first:
            memory.remember(first)
        if why := memory.reindex()["embedding"]["why"]:
            raise SystemExit(why)


def give_random_vectors(box):
    """They stand in for hours of embedding. Queries are really embedded."""
    chance = np.random.default_rng(1)
    with stores.memory_of(box) as memory:
        store, project = memory.store, memory.store.projects.find(memory.place) or 0
        while ids := store.vectors.waiting(20_000):
            with store.transaction():
                made = chance.standard_normal((len(ids), 384), np.float32)
                store.vectors.put(
                    {id_: nearest.pack(project, v) for id_, v in zip(ids, made, strict=True)}
                )


def embed_waiting(box, batches=sys.maxsize):
    with stores.store_of(box) as store:
        for _ in range(batches):
            if not embeddings.embed_waiting(store):
                break
