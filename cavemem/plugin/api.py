"""The public names of `cavemem.plugin`."""

from cavemem.plugin.changes import (
    Change,
    Default,
    Entry,
    ListItem,
    Move,
    OwnFile,
    Remove,
)
from cavemem.plugin.configs import ConfigFile, Configs, Json, Toml, Yaml
from cavemem.plugin.ide import API_VERSION, Finding, Ide
from cavemem.plugin.providers import (
    Embedder,
    LanguageModel,
    Provider,
    ProviderConfig,
    ProviderError,
)
from cavemem.plugin.specs import hookimpl
from cavemem.plugin.target import Target
from cavemem.plugin.transcripts import Transcript, json_lines, parse_time

__all__ = [
    "API_VERSION",
    "Change",
    "ConfigFile",
    "Configs",
    "Default",
    "Embedder",
    "Entry",
    "Finding",
    "Ide",
    "Json",
    "LanguageModel",
    "ListItem",
    "Move",
    "OwnFile",
    "Provider",
    "ProviderConfig",
    "ProviderError",
    "Remove",
    "Target",
    "Toml",
    "Transcript",
    "Yaml",
    "hookimpl",
    "json_lines",
    "parse_time",
]
