"""Running every check, and every repair."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cavemem.base.errors import CavememError
from cavemem.doctor import health, silence, versions, wiring
from cavemem.install.installer import Installer
from cavemem.plugin.host import Adapter
from cavemem.plugin.ide import Finding


class Check(NamedTuple):
    ide: str | None
    finding: Finding


def checks(installer: Installer, named: Sequence[Adapter]) -> Iterator[Check]:
    """Of the named IDEs, or else of all that cavemem is installed in."""
    yield from (Check(None, finding) for finding in health.findings(installer.home))
    for skipped in installer.host.skipped:
        yield Check(None, Finding("plugin", "warn", str(skipped), "Upgrade or uninstall it."))
    wired = False
    for adapter in named or installer.host.adapters.values():
        ide = adapter.ide.id
        try:
            targets = list(installer.installations(adapter))
        except CavememError as error:
            broken = Finding("plugin", "warn", str(error), "Upgrade or uninstall it.")
            yield Check(ide, replace(broken, status="fail") if named else broken)
            continue
        wired |= bool(targets)
        for target in targets:
            findings = wiring.findings(installer, adapter, installer.as_installed(adapter, target))
            yield from (Check(ide, finding) for finding in dict.fromkeys(findings))
        if targets:
            yield from (Check(ide, finding) for finding in versions.findings(adapter.ide))
        yield from (Check(ide, finding) for finding in silence.findings(installer, adapter))
        if named and not targets:
            yield Check(ide, _not_installed(installer, adapter))
    if not wired and not named:
        remedy = "Run `cavemem install --all`."
        yield Check(None, Finding("wiring", "warn", "cavemem is not installed in any IDE", remedy))


def repair(installer: Installer, named: Sequence[Adapter]) -> Iterator[str]:
    """Rewrite our own entries as they were asked for. Yields what it has done."""
    for adapter in named or installer.host.adapters.values():
        try:
            for target in list(installer.installations(adapter)):
                done = installer.install(adapter, installer.as_installed(adapter, target))
                yield from (f"Repaired {edit.path}." for edit in done.edits)
        except (CavememError, OSError) as error:
            yield f"Could not repair {adapter.ide.name}: {error}"
    yield from health.repair(installer.home)
    for adapter in named or installer.host.adapters.values():
        yield from silence.repair(installer, adapter)


def _not_installed(installer: Installer, adapter: Adapter) -> Finding:
    remedy = f"Run `cavemem install --ide {adapter.ide.id}`."
    try:
        installer.plan_install(adapter, installer.target(adapter, adapter.ide.scopes[0]))
    except CavememError as error:
        return Finding("config", "fail", str(error), remedy)
    return Finding("wiring", "fail", f"cavemem is not installed in {adapter.ide.name}", remedy)
