"""Giving records and queries their vectors. Whatever fails here, keyword search goes on."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from operator import mul
from typing import TYPE_CHECKING

from cavemem.base.extras import why_no_vectors
from cavemem.base.settings import Settings
from cavemem.base.text import head_and_tail
from cavemem.memory import replies
from cavemem.plugin.providers import Embedder, ProviderError
from cavemem.privacy import secrets
from cavemem.providers import lookup
from cavemem.providers.asking import within
from cavemem.store import Store
from cavemem.store.model import Record

if TYPE_CHECKING:
    from cavemem.search.nearest import Query

_QUERY_SECONDS = 5
_BATCH_SECONDS = 120
_MAX_CHARACTERS = 1000
_MAX_BACKGROUND = 0.9
_PROBLEM = "problem"  # the store's variable that holds the provider's last error
_UNRELATED = (
    "The invoice total is rounded to two decimals.",
    "Where do penguins go in winter?",
    "git rebase stopped at a conflict in the lock file",
    "She painted the kitchen green on Sunday.",
    "Turn the oven down after twenty minutes.",
    "The button stays disabled until the form is valid.",
)


class _Model:
    """The configured embedder, and whether a store's vectors are its own."""

    def __init__(self, settings: Settings) -> None:
        self.embedder: Embedder = lookup.model(settings, "embedding")
        self._added_patterns = secrets.added_patterns(settings)
        self._prefix = f"{settings['embedding.provider']} {self.embedder.id}, "

    def name(self, vector: Sequence[float]) -> str:
        return f"{self._prefix}{len(vector)} dimensions"

    def made_vectors_of(self, store: Store) -> bool:
        return store.vectors.model().startswith(self._prefix)

    def embed(
        self, texts: Sequence[str], seconds: float = _BATCH_SECONDS, is_query: bool = False
    ) -> list[list[float]]:
        sent = [
            head_and_tail(secrets.mask(text, self._added_patterns), _MAX_CHARACTERS)
            for text in texts
        ]
        embed = self.embedder.embed
        if is_query:
            embed = getattr(self.embedder, "embed_queries", embed)
        found = within(seconds, embed, sent, seconds)
        if not _are_vectors(found, len(texts)):
            raise ProviderError("The provider did not give one vector for each text.", "skip")
        return found


def meaning(store: Store, query: str) -> "Query | None":
    """None if there are no vectors to compare. Raises ProviderError, and never downloads a model."""
    settings = store.home.settings
    if not (query.strip() and settings["search.alpha"] and store.vectors.model()):
        return None
    if why_no_vectors(settings):
        return None
    from cavemem.search.nearest import Query

    model = _Model(settings)
    if not model.made_vectors_of(store):
        return None
    (vector,) = model.embed([store.gate.text(query)], _QUERY_SECONDS, is_query=True)
    if store.vectors.model() != model.name(vector):
        return None
    return Query(store, vector)


def embed_waiting(store: Store) -> int:
    """Embed one batch, fetching the model if need be. Returns how many records left the queue."""
    settings = store.home.settings
    if why_no_vectors(settings) or not store.records.last_id():
        return 0
    try:
        model = _Model(settings)
        if not model.made_vectors_of(store):
            _adopt(store, model)
        batch = store.records.by_ids(store.vectors.waiting(settings["embedding.batchSize"]))
        if batch:
            model.embedder.fetch()
            _embed_batch(store, model, batch)
    except ProviderError as error:
        store.variables[_PROBLEM] = str(error)
        raise
    store.variables[_PROBLEM] = ""
    return len(batch)


def reindex(store: Store, progress: Callable[[int], object]) -> replies.Reindexed:
    with store.transaction():
        store.records.reindex()
    if not why_no_vectors(store.home.settings) and store.records.count():
        try:
            _adopt(store, _Model(store.home.settings))
            while done := embed_waiting(store):
                progress(done)
        except ProviderError as error:
            store.variables[_PROBLEM] = str(error)
    return {"records": store.records.count(), "embedding": state(store)}


def empty_state(settings: Settings) -> replies.EmbeddingState:
    return {
        "provider": settings["embedding.provider"],
        "model": None,
        "embedded": 0,
        "waiting": 0,
        "set_aside": 0,
        "why": why_no_vectors(settings),
    }


def state(store: Store) -> replies.EmbeddingState:
    found = empty_state(store.home.settings)
    if found["why"]:
        return found
    try:
        model = _Model(store.home.settings)
    except ProviderError as error:
        found["why"] = str(error)
        return found
    total = found["waiting"] = store.records.count()
    if model.made_vectors_of(store):
        found["model"] = store.vectors.model()
        found["waiting"], found["set_aside"] = store.vectors.backlog()
    found["embedded"] = total - found["waiting"] - found["set_aside"]
    found["why"] = store.variables[_PROBLEM]
    if found["waiting"] and not found["why"]:
        found["why"] = "vectors are missing; the worker or `cavemem reindex` makes them"
    return found


def _adopt(store: Store, model: _Model) -> None:
    """Drop the old vectors, but only once the new model has been seen to work."""
    model.embedder.fetch()
    probes = model.embed(_UNRELATED)
    alike = [_cosine(a, b) for a, b in combinations(probes, 2)]
    background = min(max(sum(alike) / len(alike), 0), _MAX_BACKGROUND)
    with store.transaction():
        store.vectors.start_over(model.name(probes[0]), background)


def _embed_batch(store: Store, model: _Model, batch: list[Record], last_try: bool = False) -> None:
    from cavemem.search.nearest import pack

    try:
        found = model.embed([record.text for record in batch])
    except ProviderError as error:
        if error.remedy == "stop" or error.wait:
            raise  # a limit counts tokens too, so a short probe might pass it
        model.embed(_UNRELATED[:1])  # this raises if the text is not at fault
        if last_try:
            store.vectors.set_aside(batch[0].id)
            return
        for record in batch:
            _embed_batch(store, model, [record], last_try=len(batch) == 1)
        return
    pairs = zip(batch, found, strict=True)
    vectors = {record.id: pack(record.project, vector) for record, vector in pairs}
    with store.transaction():
        if store.vectors.model() == model.name(found[0]):
            store.vectors.put(vectors)
            return
    _adopt(store, model)  # the service now gives another model under the same name


def _are_vectors(found: list[list[float]], count: int) -> bool:
    try:
        lengths = {len(vector) for vector in found}
        finite = all(vector and math.isfinite(sum(vector)) for vector in found)
        return len(found) == count and len(lengths) == 1 and finite
    except TypeError:
        return False


def _cosine(a: list[float], b: list[float]) -> float:
    return sum(map(mul, a, b)) / (math.hypot(*a) * math.hypot(*b) or 1)
