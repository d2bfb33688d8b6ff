"""Reading the agents' own memory files, through their adapters."""

from collections.abc import Callable, Iterable

from cavemem.importers import own_notes
from cavemem.install import profiles
from cavemem.install.installer import Installer
from cavemem.plugin.host import Adapter, PluginError
from cavemem.plugin.own_notes import OwnNote

_HOOK = "cavemem_own_notes"


def read(installer: Installer, adapters: Iterable[Adapter], warn: Callable[[str], object]) -> None:
    """An adapter that fails keeps the notes that it had."""
    home = installer.home
    able = [adapter for adapter in adapters if adapter.plugin.implements(_HOOK)]
    if not (able and home.settings["context.agentNotes"]):
        return
    folders = own_notes.known_folders(home)
    for adapter in able:
        notes: list[OwnNote] = []
        try:
            for profile in profiles.every(installer, adapter):
                target = profile.target(adapter, adapter.ide.scopes[0])
                notes += adapter.plugin.typed(OwnNote, _HOOK, target=target, folders=folders)
        except PluginError as error:
            warn(str(error))
        else:
            own_notes.follow(home, adapter.ide.id, notes)


def follow(installer: Installer, warn: Callable[[str], object]) -> None:
    """For the agents in which cavemem is installed, or of which something is stored."""
    known = own_notes.known_agents(installer.home)
    followed = [
        adapter
        for id_, adapter in installer.host.adapters.items()
        if adapter.plugin.implements(_HOOK)
        if id_ in known or any(installer.installations(adapter))
    ]
    read(installer, followed, warn)
