"""The public names of `cavemem.plugin`."""

from cavemem.base.executables import find as find_program
from cavemem.plugin.changes import (
    Approval,
    Block,
    Change,
    Default,
    Entry,
    Hook,
    ListItem,
    Move,
    OwnFile,
    Remove,
    Script,
    Server,
)
from cavemem.plugin.configs import ConfigFile, Configs, Json, Toml, Yaml
from cavemem.plugin.extensions import Command, Destination, Importer, SecretPattern
from cavemem.plugin.ide import API_VERSION, Client, Finding, Ide
from cavemem.plugin.own_notes import OwnNote, items_in, markdown_in
from cavemem.plugin.providers import (
    Embedder,
    LanguageModel,
    Provider,
    ProviderConfig,
    ProviderError,
)
from cavemem.plugin.registering import (
    RULE,
    allowed_tools,
    grouped_hooks,
    javascript_plugin,
    shared_skills,
    usual_sample,
)
from cavemem.plugin.specs import hookimpl
from cavemem.plugin.switches import Switches, off_by_variable
from cavemem.plugin.target import NOTICE, Target
from cavemem.plugin.transcripts import Transcript, paths_in
