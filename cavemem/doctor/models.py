"""Checks of the configured models. They send none of the memory to a service."""

import os
from collections.abc import Iterator

from cavemem.base import clock, log
from cavemem.base.home import Home
from cavemem.plugin.ide import Finding
from cavemem.plugin.providers import ProviderError
from cavemem.providers import lookup
from cavemem.providers.asking import within

_SECTIONS = ("llm", "embedding")
_ASKING_SECONDS = 3


def findings(home: Home) -> Iterator[Finding]:
    for section in _SECTIONS:
        try:
            provider = lookup.provider(home.settings, section)
            model = lookup.model(home.settings, section)
        except ProviderError as error:
            yield Finding(
                section, "warn", str(error), f"See `cavemem config show` for {section}.*."
            )
            continue
        if provider is None:
            continue
        yield from _retirement(section, model)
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


def _retirement(section: str, model: object) -> Iterator[Finding]:
    ask = getattr(model, "shutdown_day", None)
    try:
        day = within(_ASKING_SECONDS, ask, _ASKING_SECONDS) if ask else ""
    except ProviderError:  # many services have no such list
        return
    if day:
        verb = "was" if day <= clock.iso(clock.now())[:10] else "will be"
        remedy = f"Choose another with `cavemem config set {section}.model NAME`."
        yield Finding(section, "warn", f"the model {verb} shut down on {day}", remedy)
