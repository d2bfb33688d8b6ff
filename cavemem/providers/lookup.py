"""Finding the provider that the settings name."""

import os
from functools import cache
from typing import Any

from cavemem.base.errors import CavememError
from cavemem.base.settings import Settings
from cavemem.plugin.installed import installed
from cavemem.plugin.providers import Provider, ProviderConfig, ProviderError

_HOOKS = {"llm": "cavemem_language_models", "embedding": "cavemem_embedders"}


@cache
def _providers(section: str) -> dict[str, Provider[Any]]:

    found: dict[str, Provider[Any]] = {}
    for plugin in installed().plugins:
        try:
            with plugin.blamed("to list its providers"):
                found = {p.id: p for p in plugin.stream(_HOOKS[section])} | found
        except CavememError:
            continue  # the others go on; if it is the one wanted, `provider` says it is missing
    return found


def provider(settings: Settings, section: str) -> Provider[Any] | None:
    return named(section, settings[f"{section}.provider"])


def named(section: str, name: str) -> Provider[Any] | None:
    """Raises ProviderError, which lists the installed providers, for an unknown name."""
    if name == "none":
        return None
    if name not in _providers(section):
        choices = ", ".join(["none", *sorted(_providers(section))])
        raise ProviderError(f"{section}.provider must be one of {choices}, not {name!r}.", "stop")
    return _providers(section)[name]


def model(settings: Settings, section: str) -> Any:
    """None if the section is switched off."""
    if (found := provider(settings, section)) is None:
        return None
    keys = [
        *(os.environ.get(name, "") for name in found.key_variables),
        settings[f"{section}.apiKey"],
    ]
    key = next(filter(None, keys), "").strip()
    return found.create(
        ProviderConfig(
            settings[f"{section}.model"], settings[f"{section}.endpoint"], key, os.environ
        )
    )
