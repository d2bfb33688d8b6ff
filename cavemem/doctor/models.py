"""Checks of the configured models. They reach no network."""

import os
from collections.abc import Iterator

from cavemem.base import clock, log
from cavemem.base.home import Home
from cavemem.plugin.ide import Finding
from cavemem.plugin.providers import ProviderError
from cavemem.providers import lookup

_SECTIONS = ("llm", "embedding")


def findings(home: Home) -> Iterator[Finding]:
    for section in _SECTIONS:
        try:
            provider = lookup.provider(home.settings, section)
            lookup.model(home.settings, section)
        except ProviderError as error:
            yield Finding(
                section, "warn", str(error), f"See `cavemem config show` for {section}.*."
            )
            continue
        if provider is None:
            continue
        in_shell = [name for name in provider.key_variables if os.environ.get(name)]
        if in_shell and not home.settings[f"{section}.apiKey"]:
            detail = f"{in_shell[0]} is set only in this shell, and some IDEs hide it from servers"
            yield Finding(
                section,
                "warn",
                detail,
                f"Run `cavemem config set {section}.apiKey -`, and paste the key.",
            )
        since = clock.iso(clock.now() - clock.DAY)
        for entry in [e for e in log.read(home) if e["source"] == section and e["ts"] > since][-1:]:
            detail = f"at {entry['ts']}: {entry['message']}"
            yield Finding(
                section, "warn", detail, "Check the key, the model's name and the balance."
            )
