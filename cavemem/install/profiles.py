"""An IDE's other profiles: installs that were made while a variable named another config folder."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from cavemem.base.home import Home
from cavemem.install import receipts
from cavemem.install.installer import Installer
from cavemem.plugin.host import Adapter
from cavemem.plugin.installed import installed
from cavemem.plugin.transcripts import Transcript


class Profile(NamedTuple):
    folder: Path  # of its config
    installer: Installer | None  # with the variables that lead there, if they can be told


class _Asked(dict[str, str]):
    """An environment that notes which variables are looked up."""

    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__(env)
        self.names: set[str] = set()

    def get(self, name: str, default: Any = None, /) -> Any:
        self.names.add(name)
        return super().get(name, default)


def others(installer: Installer, adapter: Adapter) -> Iterator[Profile]:
    """Those with a receipt, apart from the one that this environment leads to."""
    if "user" not in adapter.ide.scopes:
        return
    target = installer.target(adapter, "user")
    own = installer.receipt_path(adapter, target)
    for path in sorted(own.parent.glob("user-*.json")):
        receipt = receipts.load(path)
        if path == own or not (receipt and receipt.files):
            continue
        folders = dict.fromkeys(above for name in receipt.files for above in Path(name).parents)
        for env in _environments(installer, adapter, list(folders)):
            there = replace(target, env=env)
            if installer.receipt_path(adapter, there) == path:
                machine = replace(installer.machine, env=env)
                yield Profile(adapter.ide.folder(there), replace(installer, machine=machine))
                break
        else:
            yield Profile(next(iter(folders)), None)


def _environments(
    installer: Installer, adapter: Adapter, folders: list[Path]
) -> Iterator[dict[str, str]]:
    """This one without the variables that move the IDE's folder, and then with each set to each."""
    asked = _Asked(installer.machine.env)
    installer.receipt_path(adapter, replace(installer.target(adapter, "user"), env=asked))
    plain = {name: value for name, value in asked.items() if name not in asked.names}
    yield plain
    for name, folder in product(sorted(asked.names), folders):
        yield plain | {name: str(folder)}


def every(installer: Installer, adapter: Adapter) -> list[Installer]:
    """An installer for each profile that can be reached, this environment's first."""
    return [
        installer,
        *(other.installer for other in others(installer, adapter) if other.installer),
    ]


def transcripts(installer: Installer, adapter: Adapter) -> Iterator[Transcript]:
    """Those of every profile, each once."""
    seen: set[str] = set()
    for profile in every(installer, adapter):
        found = [one for one in profile.transcripts(adapter) if one.name not in seen]
        seen.update(one.name for one in found)
        yield from found


def installed_transcripts(ide: str) -> Iterator[Transcript]:
    """The same, for a process that has no installer yet."""
    installer = Installer(Home(), installed(), safe_tools=lambda tool_set: ())
    return transcripts(installer, installer.host.adapter(ide))
