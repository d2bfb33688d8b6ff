"""What the adapters know about the IDE at the other end."""

import os
from collections.abc import Iterator, Mapping

from cavemem.capture import hook
from cavemem.plugin.events import string
from cavemem.plugin.host import Adapter
from cavemem.plugin.installed import installed

IDE_VARIABLE = "CAVEMEM_IDE"  # set in the server's entry by an adapter that needs it


def named_adapter() -> Adapter | None:
    ide = os.environ.get(IDE_VARIABLE)
    return installed().adapters.get(ide) if ide else None


def briefing(adapter: Adapter | None) -> str:
    """For the server's instructions, if that is the only context that the IDE takes."""
    if not (adapter and adapter.ide.client.briefing_event):
        return ""
    return hook.reply_to(adapter.ide.id, adapter.ide.client.briefing_event, {})


def calling_session(meta: Mapping[str, object] | None) -> str:
    if not meta:
        return ""
    keys = [adapter.ide.client.session_key for adapter in installed().adapters.values()]
    return string(meta, *filter(None, keys))


def project_folders() -> Iterator[str]:
    """The folders that IDEs name in variables of their own."""
    for adapter in installed().adapters.values():
        yield os.environ.get(adapter.ide.client.project_variable, "")
