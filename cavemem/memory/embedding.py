"""Giving records and queries their vectors. Whatever fails here, keyword search goes on."""

import math
import os
from collections.abc import Callable, Sequence
from itertools import combinations

from cavemem.base import clock, log
from cavemem.base.extras import why_no_vectors
from cavemem.base.ids import uuid7
from cavemem.base.text import head_and_tail
from cavemem.memory.place import Located
from cavemem.memory.views import Json
from cavemem.plugin.providers import Embedder, ProviderError
from cavemem.privacy import secrets
from cavemem.search.ranking import Meaning
from cavemem.store import index, notes, records, vectors
from cavemem.store.database import transaction
from cavemem.store.model import Record

_QUERY_SECONDS = 5
_BATCH_SECONDS = 120
_MAX_CHARACTERS = 1000
_UNRELATED = (
    "The invoice total is rounded to two decimals.", "Where do penguins go in winter?",
    "git rebase stopped at a conflict in the lock file", "She painted the kitchen green on Sunday.",
    "Turn the oven down after twenty minutes.", "The button stays disabled until the form is valid.",
)  # fmt: skip


class Embedding(Located):
    def meaning(self, query: str) -> Meaning | None:
        """None if only keyword search can serve. It never downloads a model."""
        if not (query.strip() and self.settings["search.alpha"] and notes.get(self.db, "model")):
            return None
        if why_no_vectors(self.settings):
            return None
        from cavemem.search.nearest import Query

        try:
            embedder = self._embedder()
            if not notes.get(self.db, "model").startswith(self._name(embedder)):
                return None
            (vector,) = _embed(embedder, [self.gate.text(query)], _QUERY_SECONDS)
        except ProviderError as error:
            log.write(self.home, "warn", "embedding", str(error))
            return None
        fits = notes.get(self.db, "model") == self._name(embedder, vector)
        return Query(self.db, self.home.database, vector) if fits else None

    def embed_waiting(self) -> int:
        """Embed one batch, fetching the model if need be. Returns how many left the queue."""
        db = self.db
        if why_no_vectors(self.settings) or not records.last_id(db):
            return 0
        try:
            embedder = self._embedder()
            if not notes.get(db, "model").startswith(self._name(embedder)):
                self._adopt(embedder)
            batch = records.by_ids(db, vectors.waiting(db, self.settings["embedding.batchSize"]))
            if batch:
                embedder.fetch()
                self._embed_batch(embedder, batch)
        except ProviderError as error:
            notes.put(db, "problem", str(error))
            raise
        notes.put(db, "problem", "")
        return len(batch)

    def reindex(self, progress: Callable[[int], object] = lambda done: None) -> Json:
        """Rebuild the keyword index and the vectors. `progress` hears of each batch."""
        with transaction(db := self.db):
            index.rebuild(db, records.stream(db, "ORDER BY r.project, r.id"))
        if not why_no_vectors(self.settings) and records.count(db):
            try:
                self._adopt(self._embedder())
                while done := self.embed_waiting():
                    progress(done)
            except ProviderError as error:
                notes.put(db, "problem", str(error))
        return {"records": records.count(db), "embedding": self.embedding_state()}

    def embedding_state(self) -> Json:
        """`why` says what keeps semantic search from serving all records, if anything."""
        state: Json = {"provider": self.settings["embedding.provider"], "model": None}
        state |= {"embedded": 0, "waiting": 0, "set_aside": 0, "why": why_no_vectors(self.settings)}
        if state["why"] or not os.path.exists(self.home.database):
            return state
        db = self._connection
        model, total = notes.get(db, "model"), records.count(db)
        try:
            current = model.startswith(self._name(self._embedder()))
        except ProviderError as error:
            return state | {"why": str(error)}
        waiting, refused = vectors.backlog(db) if current else (total, 0)
        why = notes.get(db, "problem") or (
            "vectors are missing; the worker or `cavemem reindex` makes them" if waiting else ""
        )
        counts = {"embedded": total - waiting - refused, "waiting": waiting, "set_aside": refused}
        return state | counts | {"model": model if current else None, "why": why}

    def _embedder(self) -> Embedder:
        from cavemem.providers import lookup

        embedder: Embedder = lookup.model(self.settings, "embedding")
        return embedder

    def _name(self, embedder: Embedder, vector: Sequence[float] = ()) -> str:
        """Without a vector, the start of it."""
        return f"{self.settings['embedding.provider']} {embedder.id}, " + (
            f"{len(vector)} dimensions" if vector else ""
        )

    def _adopt(self, embedder: Embedder) -> None:
        """The old vectors go only once the new model has been seen to work."""
        from cavemem.search.nearest import unit

        embedder.fetch()
        probes = _embed(embedder, _UNRELATED, _BATCH_SECONDS)
        alike = [float(unit(a) @ unit(b)) for a, b in combinations(probes, 2)]
        with transaction(db := self.db):
            vectors.start_over(
                db, self._name(embedder, probes[0]), min(max(sum(alike) / len(alike), 0), 0.9)
            )
            notes.put(db, "generation", uuid7(clock.now()))

    def _embed_batch(self, embedder: Embedder, batch: list[Record], last_try: bool = False) -> None:
        from cavemem.search.nearest import pack

        try:
            found = _embed(embedder, [record.text for record in batch], _BATCH_SECONDS)
        except ProviderError:
            _embed(
                embedder, _UNRELATED[:1], _BATCH_SECONDS
            )  # raises if the fault is not the text's
            if last_try:
                vectors.set_aside(self.db, batch[0].id)
            else:
                for record in batch:
                    self._embed_batch(embedder, [record], last_try=len(batch) == 1)
            return
        with transaction(db := self.db):
            if notes.get(db, "model") == self._name(embedder, found[0]):
                vectors.put(
                    db, {r.id: pack(r.project, v) for r, v in zip(batch, found, strict=True)}
                )
                return
        self._adopt(embedder)  # the service has changed what the name stands for


def _embed(embedder: Embedder, texts: Sequence[str], seconds: float) -> list[list[float]]:
    from cavemem.providers.asking import within

    sent = [head_and_tail(secrets.mask(text), _MAX_CHARACTERS) for text in texts]
    found = within(seconds, embedder.embed, sent, seconds)
    try:
        if (
            len(found) == len(texts)
            and len({*map(len, found)}) == 1
            and all(v and math.isfinite(sum(v)) for v in found)
        ):
            return found
    except TypeError:
        pass
    raise ProviderError("The provider did not give one vector for each text.", "skip")
