"""Getting a JSON object out of a language model, within a deadline."""

import json
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from cavemem.base.text import head_and_tail
from cavemem.plugin.providers import LanguageModel, ProviderError

MAX_CHARACTERS = 24_000
FIRST_PAUSE = 0.5  # seconds; it doubles
_ATTEMPTS = 4
_RETRIES = 3  # of those, for anything but a text that must be shortened
_MAX_OBJECTS = 200  # that are tried in one reply
_THREAD = "cavemem provider"
Result = TypeVar("Result")


def ask(
    model: LanguageModel, instructions: str, text: str, seconds: float, key: str = ""
) -> dict[str, Any]:
    """`text` must have passed the privacy gate. Raises ProviderError."""
    deadline = time.monotonic() + seconds
    size = MAX_CHARACTERS
    for attempt in range(_ATTEMPTS):
        left, sent = deadline - time.monotonic(), head_and_tail(text, size)
        try:
            return object_in(within(left, model.complete, instructions, sent, left), key)
        except ProviderError as error:
            pause = max(error.wait, FIRST_PAUSE * 2**attempt) if error.remedy == "retry" else 0
            allowed = _ATTEMPTS if error.remedy == "shorten" else _RETRIES
            hopeless = error.remedy in ("stop", "skip") or attempt >= allowed - 1
            if hopeless or time.monotonic() + pause + 0.5 > deadline:
                raise
            size = min(size, len(text)) // 2 if error.remedy == "shorten" else size
            time.sleep(pause)
    raise AssertionError("the last attempt returns or raises")


def within(seconds: float, call: Callable[..., Result], *arguments: object) -> Result:
    """A socket's timeout does not stop a reply that trickles, nor a plugin that hangs."""
    outcome: queue.SimpleQueue[tuple[Any, Exception | None]] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome.put((call(*arguments), None))
        except ProviderError as error:
            outcome.put((None, error))
        except Exception as error:
            outcome.put(
                (None, ProviderError(f"The provider raised {type(error).__name__}.", "skip"))
            )

    threading.Thread(target=run, name=_THREAD, daemon=True).start()
    try:
        result, failure = outcome.get(timeout=max(seconds, 0))
    except queue.Empty:
        raise ProviderError(f"The provider did not answer in {seconds:.0f} s.", "retry") from None
    if failure:
        raise failure
    found: Result = result
    return found


def has_abandoned_calls() -> bool:
    return any(thread.name == _THREAD for thread in threading.enumerate())


def object_in(reply: object, key: str = "") -> dict[str, Any]:
    """Models fence their JSON, or chat and think around it. With `key`, the last object that has it."""
    text = str(reply).rpartition("</think>")[2]
    decoder, position, found = json.JSONDecoder(strict=False), 0, None
    fault = ""  # it names a place, and quotes nothing
    for _ in range(_MAX_OBJECTS):
        position = text.find("{", position)
        if position < 0 or (found is not None and not key):
            break
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            fault = fault or f" {error}."
            if not key:  # what is inside a broken object is not the reply
                break
            position += 1
        else:
            found = value if not key or key in value else found
    if found is None:
        wanted = f' with "{key}"' if key else ""
        raise ProviderError(f"The model's reply held no whole JSON object{wanted}.{fault}", "skip")
    return dict(found)
