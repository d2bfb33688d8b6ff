"""Models that plugins can provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypeVar

from cavemem.base.errors import CavememError

Model = TypeVar("Model", covariant=True)
Remedy = Literal["retry", "stop", "skip", "shorten"]


class ProviderError(CavememError):
    """`remedy` tells the caller to try later, to stop until the user acts, to skip this input,
    or to send less. The message must hold neither the key nor the input."""

    def __init__(self, message: str, remedy: Remedy, wait: float = 0) -> None:
        super().__init__(message)
        self.remedy = remedy
        self.wait = wait  # seconds, if the service named them


@dataclass(frozen=True)
class ProviderConfig:
    """The user's settings; each may be empty."""

    model: str
    endpoint: str
    key: str = field(repr=False)
    env: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class Provider(Generic[Model]):
    id: str
    create: Callable[[ProviderConfig], Model]  # must be quick, and reach no network
    key_variables: tuple[str, ...] = ()  # where the key is looked for, before the settings


class LanguageModel(Protocol):
    """It may also have `shutdown_day(timeout)`, which gives doctor an ISO date or an empty text."""

    def complete(self, instructions: str, text: str, timeout: float) -> str:
        """The reply, which the instructions ask to be a JSON object. Raises ProviderError."""


class Embedder(Protocol):
    """If queries need other treatment than records, also give it `embed_queries`, like `embed`."""

    @property
    def id(self) -> str:
        """Names the model. When it changes, all vectors are made anew."""

    def fetch(self) -> None:
        """Download the model if it is missing. Only the worker and `reindex` call this."""

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        """A vector for each text. Raises ProviderError."""
