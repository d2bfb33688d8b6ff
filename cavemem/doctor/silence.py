"""Noticing an IDE that has gone silent: its history has sessions that no hook reported."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cavemem.base.errors import CavememError
from cavemem.base.home import DB_VARIABLE
from cavemem.base.text import counted
from cavemem.doctor import versions
from cavemem.importers import history
from cavemem.importers.unreported import Coverage, Unreported
from cavemem.install import profiles
from cavemem.install.installer import Installer
from cavemem.plugin.host import Adapter
from cavemem.plugin.ide import Finding
from cavemem.plugin.transcripts import Transcript
from cavemem.privacy import switches
from cavemem.transfer.sink import Sink

_GLANCED_AT = 30  # of each IDE's latest transcripts


class Silence(NamedTuple):
    profile: Installer
    sessions: dict[str, list[Transcript]]


def findings(installer: Installer, adapter: Adapter) -> Iterator[Finding]:
    name = adapter.ide.name
    for profile, sessions in _silences(installer, adapter):
        yield Finding(
            "sessions",
            "fail",
            f"{name}'s history has {counted(len(sessions), 'session')} since the install that no "
            f"hook reported. The likely cause: {_likely_cause(profile, adapter)}",
            f"Run `cavemem doctor --fix`, which imports what is missing. Then restart {name}.",
        )


def repair(installer: Installer, adapter: Adapter) -> Iterator[str]:
    """Yields what it has done."""
    for _, sessions in _silences(installer, adapter):
        found = [(adapter.ide.id, one) for transcripts in sessions.values() for one in transcripts]
        done = history.read(installer.home, found)
        yield f"Imported {counted(done.sessions, 'session')} of {adapter.ide.name} that no hook had reported."
        yield from (f"Skipped {problem}." for problem in done.problems)


def at_a_glance(installer: Installer) -> list[Adapter]:
    """The IDEs that are silent, going by their latest sessions."""
    adapters = installer.host.adapters.values()
    return [adapter for adapter in adapters if _silences(installer, adapter, _GLANCED_AT)]


def in_one_line(silent: list[Adapter]) -> str:
    names = " and ".join(adapter.ide.name for adapter in silent)
    return f"Sessions of {names} were not captured. Run `cavemem doctor --fix`."


def _silences(installer: Installer, adapter: Adapter, limit: int | None = None) -> list[Silence]:
    ide, found = adapter.ide, []
    if switches.disabled_by_environment() or not (ide.events or ide.client.is_watched):
        return []
    if not installer.has_receipts(adapter):
        return []
    # Other checks name a broken adapter, settings file or store.
    with suppress(CavememError, OSError), Sink(installer.home) as sink:
        for profile in profiles.every(installer, adapter):
            coverages = list(_coverages(profile, adapter))
            if coverages:
                unreported = Unreported(sink, ide.id, coverages)
                found.append(
                    Silence(profile, unreported.among(profile.transcripts(adapter), limit))
                )
    return [silence for silence in found if silence.sessions]


def _coverages(installer: Installer, adapter: Adapter) -> Iterator[Coverage]:
    for scope in adapter.ide.scopes:
        target = installer.target(adapter, scope)
        receipt = installer.receipt(adapter, target)
        # Hooks that were installed for another database do not report to this one.
        if receipt and receipt.overrides.get(DB_VARIABLE) == target.overrides.get(DB_VARIABLE):
            yield Coverage(receipt.installed_at, "" if scope == "user" else str(target.project))


def _likely_cause(installer: Installer, adapter: Adapter) -> str:
    ide, targets = adapter.ide, list(installer.installations(adapter))
    if not all(installer.is_sound(adapter, target) for target in targets):
        return "cavemem's entries in its config are out of date, missing or switched off"
    untested = versions.untested(ide)
    if untested:
        return f"its version {untested} has changed how hooks work"
    if ide.approval and "hook" in ide.approval and not any(target.trust for target in targets):
        return f"its hooks are not approved ({ide.approval})"
    return "it was open during the install, or was started with hooks off, or an update has changed them"
