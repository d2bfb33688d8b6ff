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
from cavemem.cli.opening import checked_home
from cavemem.cli.ui import completers
from cavemem.cli.ui.items import Line, name, strong
from cavemem.cli.ui.output import say, say_exactly
from cavemem.cli.ui.reporting import json_option, report, say_json, wants_json
from cavemem.providers import lookup

_key_argument = click.argument("key", shell_complete=completers.settings)


@click.group()
def config() -> None:
    """Show and change settings."""


@config.command()
@json_option
def show() -> None:
    """Show every setting, with its meaning."""
    settings = checked_home().settings
    nested: dict[str, Any] = {}
    items = [Line([f"# {settings.path}"])]
    for key, (default, _rule, meaning) in SPECS.items():
        section, _, leaf = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[leaf] = settings.shown(key)
        changed = "" if settings[key] == default else "  (changed)"
        items.append(Line([name(_assignment(settings, key)), strong(changed)]))
        items.append(Line([meaning], indent=4))
    report(nested, items)


@config.command()
@_key_argument
@json_option
def get(key: str) -> None:
    """Print one setting."""
    value = checked_home().settings.shown(key)
    if isinstance(value, str) and not wants_json():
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
