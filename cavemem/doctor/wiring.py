"""The checks that hold for every IDE: is all registered, and does what is registered run?"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from cavemem.base import executables
from cavemem.base.errors import CavememError
from cavemem.doctor import hook_probe, server_probe
from cavemem.install import recognise, rewording
from cavemem.install.data import MISSING
from cavemem.install.installer import Installer, own_findings
from cavemem.install.plan import Item
from cavemem.plugin.host import Adapter
from cavemem.plugin.ide import Finding, Ide
from cavemem.plugin.target import PORTABLE_GUARD, Target
from cavemem.store import Store

FIX = "Run `cavemem doctor --fix`."
_PATIENCE_OF_IDES = 10  # seconds, for those that wait least


def findings(installer: Installer, adapter: Adapter, target: Target) -> Iterator[Finding]:
    try:
        planned = installer.plan_install(adapter, target)
        for objection in planned.unreadable:
            detail = f"{objection}, so {adapter.ide.name} cannot read it"
            yield Finding("config", "fail", detail, "Take that out of the file.")
        yield _registration(planned.items)
        receipt = installer.receipt(adapter, target)
        if receipt:
            target = replace(target, hook_program=receipt.hook_program)
        yield from _hooks(installer, adapter, target, planned.items)
        for item in planned.items:
            if item.declared.role == "server" and item.found is not MISSING:
                yield from _server(installer, adapter.ide, target, item)
        yield from own_findings(adapter, target)
        if adapter.ide.is_unverified:
            yield _verification(installer, adapter.ide)
    except CavememError as error:
        yield Finding("config", "fail", str(error), "Fix that, then run doctor again.")


def _registration(items: list[Item]) -> Finding:
    drifted = [item for item in items if not item.holds]
    missing = [
        item
        for item in drifted
        if item.found is MISSING and item.declared.runs_us and not item.is_new
    ]
    if missing:
        return Finding("wiring", "fail", f"missing: {_places(missing)}", FIX)
    if drifted:
        detail = f"not as this cavemem would write it: {_places(drifted)}"
        return Finding("wiring", "warn", detail, FIX)
    return Finding("wiring", "ok", "all is registered")


def _places(items: list[Item]) -> str:
    keys: dict[str, list[str]] = {}
    for item in items:
        name = ".".join(map(str, getattr(item.change, "keys", ["all"])))
        keys.setdefault(str(item.path), []).append(name)
    return "; ".join(f"{', '.join(dict.fromkeys(names))} in {path}" for path, names in keys.items())


def _hooks(
    installer: Installer, adapter: Adapter, target: Target, items: list[Item]
) -> Iterator[Finding]:
    hooks, foreign = [], []
    for item in items:
        if item.declared.role != "hook" or item.found is MISSING:
            continue
        registered = hook_probe.registered_hooks(item, target)
        if not registered and recognise.is_predecessor(item.found):
            yield Finding("hooks", "fail", f"{item.path} still runs the npm package's command", FIX)
        if target.scope == "project" and not item.holds and _is_for_another_system(item, target):
            foreign.append(item)
        else:
            hooks += registered
    if foreign:
        detail = (
            f"written for another system's shell, so they capture nothing here: {_places(foreign)}"
        )
        yield Finding("hooks", "fail", detail, f"{FIX} It writes lines that work on every system.")
    absent = [_absent("hooks", program) for program in {hook.program for hook in hooks}]
    if any(absent):
        yield from filter(None, absent)
    elif hooks:
        problem = hook_probe.problem(installer.home, adapter.ide, hooks)
        if problem:
            remedy = f"{FIX} If that does not help, reinstall cavemem."
            yield Finding("hooks", "fail", problem, remedy)
        else:
            detail = f"{len(hooks)} hooks ran against a scratch store"
            if any(PORTABLE_GUARD in word for hook in hooks for word in hook.argv):
                detail += "; their lines capture under sh and PowerShell"
            yield Finding("hooks", "ok", detail)


def _is_for_another_system(item: Item, target: Target) -> bool:
    """Whether a line that someone committed has only the syntax of the other kind of shell."""
    lines = [call.line for call in recognise.calls(item.found)]
    if target.platform == "windows":
        return bool(lines) and all(line.endswith("|| true") for line in lines)
    return bool(lines) and all(line.startswith("try {") for line in lines)


def _server(installer: Installer, ide: Ide, target: Target, item: Item) -> Iterator[Finding]:
    argv = recognise.server_argv(item.found)
    if not argv:
        yield Finding("server", "fail", f"the entry in {item.path} has no command", FIX)
        return
    if item.found.get("disabled") is True:
        detail = f'the entry in {item.path} has "disabled": true'
        yield Finding("server-enabled", "fail", detail, "Set it to false.")
    program = argv[0]
    if item.holds and rewording.expanded(program, target) != program:
        detail = f"not verified: doctor cannot tell whether {ide.name} expands {program}"
        yield Finding("server-command", "warn", detail, f"Look for cavemem's tools in {ide.name}.")
        program = rewording.expanded(program, target)
    absent = _absent("server", program)
    if absent:
        yield absent
        return
    program = executables.find(program) or program
    scratch = hook_probe.scratch_parent(installer.home)
    handshake = server_probe.shake_hands((program, *argv[1:]), _variables(item), scratch)
    if handshake.problem:
        remedy = "Try again when the machine is less busy." if handshake.timed_out else FIX
        yield Finding("server", "fail", f"{' '.join(argv)}: {handshake.problem}", remedy)
    elif handshake.seconds > _PATIENCE_OF_IDES:
        detail = (
            f"it took {handshake.seconds:.0f} s to start, by when an IDE that waits "
            f"{_PATIENCE_OF_IDES} s has timed out"
        )
        yield Finding("server", "warn", detail, "Try again when the machine is less busy.")
    else:
        yield Finding("server", "ok", "it shook hands and listed its tools")


def _variables(item: Item) -> tuple[tuple[str, str], ...]:
    """The entry's environment, under whatever key starts with `env`."""
    variables = []
    for key, value in item.found.items():
        if key.startswith("env") and isinstance(value, dict):
            variables += [(str(name), str(text)) for name, text in value.items()]
    return tuple(variables)


def _verification(installer: Installer, ide: Ide) -> Finding:
    """Only an event from the IDE itself shows that it reads what we wrote."""
    if ide.events and os.path.exists(installer.home.database):
        with suppress(CavememError), Store.open(installer.home) as store:
            if ide.id in store.sessions.last_seen():
                return Finding("verified", "ok", f"events have arrived from {ide.name}")
    detail = (
        f"not verified: this adapter follows {ide.name}'s documentation, and doctor cannot tell "
        f"whether {ide.name} loads it"
    )
    remedy = f"Look for cavemem's tools in {ide.name}."
    if ide.events:
        remedy = f"Send a prompt in {ide.name}, then run doctor again."
    return Finding("verified", "warn", detail, remedy)


def _absent(name: str, program: str) -> Finding | None:
    if executables.find(program):
        return None
    if os.path.isabs(program):
        return Finding(name, "fail", f"the command {program} is gone, or cannot be run", FIX)
    return Finding(name, "warn", f"{program} is not on PATH", "Add cavemem's folder to PATH.")
