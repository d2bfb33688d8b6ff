"""`cavemem config`."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.setting_specs import SECRET_KEYS, SPECS
from cavemem.base.settings import Settings
from cavemem.cli import completers, layout
from cavemem.cli.layout import Line, name, strong
from cavemem.cli.output import json_option, say, say_exactly, say_json, warn_of_settings
from cavemem.providers import lookup

_key_argument = click.argument("key", shell_complete=completers.settings)


@click.group()
def config() -> None:
    """Show and change settings."""


@config.command()
@json_option
def show(as_json: bool) -> None:
    """Show every setting, with its meaning."""
    settings = _settings()
    if as_json:
        nested: dict[str, Any] = {}
        for key in SPECS:
            section, _, leaf = key.rpartition(".")
            (nested.setdefault(section, {}) if section else nested)[leaf] = settings.shown(key)
        say_json(nested)
        return
    items = [Line([f"# {settings.path}"])]
    for key, (default, _, meaning) in SPECS.items():
        changed = "" if settings[key] == default else "  (changed)"
        items.append(Line([name(_assignment(settings, key)), strong(changed)]))
        items.append(Line([meaning], indent=4))
    layout.show(items, paged=True)


@config.command()
@_key_argument
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting."""
    value = _settings().shown(key)
    if isinstance(value, str) and not as_json:
        say_exactly(value)
    else:
        say_json(value)


@config.command("set", context_settings={"ignore_unknown_options": True})
@_key_argument
@click.argument("value")
def set_(key: str, value: str) -> None:
    """Change one setting. VALUE is read as JSON, or else as text.

    For an API key, `-` reads it from stdin, which keeps it off the command line.
    """
    home = Home()
    if key in SECRET_KEYS and value == "-":
        value = sys.stdin.readline().strip()
    home.settings.set(key, value, partial(_check_on_this_machine, home, key))
    say(_assignment(home.settings, key))


def _check_on_this_machine(home: Home, key: str, value: Any) -> None:
    """These checks are too slow for a hook, which reads the settings at each event."""
    if key.endswith(".provider"):
        lookup.named(key.removesuffix(".provider"), value)
    elif key == "dataDir":
        folder = Path(home.path(os.path.expanduser(value)))
        existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise CavememError(
                f"dataDir must be a folder that you can write to, and {existing} is not."
            )


@config.command()
@_key_argument
def unset(key: str) -> None:
    """Put one setting back to its default."""
    settings = Home().settings
    settings.unset(key)
    say(f"{_assignment(settings, key)} (the default)" if key in SPECS else f"Removed {key}.")


def _assignment(settings: Settings, key: str) -> str:
    return f"{key} = {json.dumps(settings.shown(key), ensure_ascii=False)}"


def _settings() -> Settings:
    settings = Home().settings
    settings.require_readable()
    warn_of_settings(settings)
    return settings
