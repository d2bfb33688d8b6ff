"""The built-in embedding providers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cavemem.plugin.providers import Embedder, Provider, ProviderConfig, ProviderError
from cavemem.plugin.specs import hookimpl
from cavemem.providers import http
from cavemem.providers.onnx import Onnx

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
# These models were trained with a prefix on each query and on each document.
_PREFIXES = {"nomic-embed-text": ("search_query: ", "search_document: ")}


@dataclass(frozen=True)
class Remote:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def id(self) -> str:
        name = f"{self.model} at {self.url.rpartition('@')[2]}"
        return f"{name} with prefixes" if any(self._prefixes()) else name

    def fetch(self) -> None:
        """The service has the model."""

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        return self._embed(self._prefixes()[1], texts, timeout)

    def embed_queries(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        return self._embed(self._prefixes()[0], texts, timeout)

    def _prefixes(self) -> tuple[str, str]:
        for family, prefixes in _PREFIXES.items():
            if family in self.model.lower():
                return prefixes
        return "", ""

    def _embed(self, prefix: str, texts: Sequence[str], timeout: float) -> list[list[float]]:
        body = {"model": self.model, "input": [prefix + text for text in texts]}
        match http.post(self.url, self.key, body, timeout):
            case {"embeddings": list(found)}:
                return found
            case {"data": list(items)}:  # OpenAI does not promise their order
                return [item["embedding"] for item in sorted(items, key=lambda item: item["index"])]
        raise ProviderError("The reply held no embeddings.", "skip")


def _remote_model(config: ProviderConfig, default: str) -> str:
    """The npm package's settings name its local model, whatever the provider."""
    return default if config.model in ("", LOCAL_MODEL) else config.model


def _local(config: ProviderConfig) -> Onnx:
    model = config.model or LOCAL_MODEL
    return Onnx(model, is_public=model == LOCAL_MODEL)


def _openai(config: ProviderConfig) -> Remote:
    if not (config.key or config.endpoint):
        raise ProviderError("There is no API key. Set OPENAI_API_KEY, or embedding.apiKey.", "stop")
    url = http.address(config.endpoint or "https://api.openai.com/v1", "/embeddings", bare="/v1")
    return Remote(url, _remote_model(config, "text-embedding-3-small"), config.key)


def _ollama(config: ProviderConfig) -> Remote:
    url = f"{http.ollama_host(config.endpoint)}/api/embed"
    return Remote(url, _remote_model(config, "nomic-embed-text"), config.key)


@hookimpl
def cavemem_embedders() -> Iterator[Provider[Embedder]]:
    yield Provider("local", _local)
    yield Provider("openai", _openai, ("OPENAI_API_KEY",))
    yield Provider("ollama", _ollama)
