"""The checks that hold for every IDE: is all registered, and does what is registered run?"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace

from cavemem.base.errors import CavememError
from cavemem.doctor import hook_probe, server_probe
from cavemem.install import recognise
from cavemem.install.data import MISSING
from cavemem.install.installer import Installer, own_findings
from cavemem.install.plan import Item
from cavemem.plugin.changes import Default, OwnFile, Remove
from cavemem.plugin.host import Adapter
from cavemem.plugin.ide import Finding
from cavemem.plugin.target import Target

FIX = "Run `cavemem doctor --fix`."
_ENV_KEYS = ("env", "envs", "environment")


def findings(installer: Installer, adapter: Adapter, target: Target) -> Iterator[Finding]:
    try:
        planned = installer.plan_install(adapter, target)
        for objection in planned.unreadable:
            detail = f"{objection}, so {adapter.ide.name} cannot read it"
            yield Finding("config", "fail", detail, "Take that out of the file.")
        yield _registration(planned.items)
        if receipt := installer.receipt(adapter, target):
            target = replace(target, hook_program=receipt.hook_program)
        yield from _hooks(installer, adapter, target, planned.items)
        yield from _servers(planned.items, hook_probe.scratch_parent(installer.home))
        yield from own_findings(adapter, target)
    except CavememError as error:
        yield Finding("config", "fail", str(error), "Fix that, then run doctor again.")


def _registration(items: list[Item]) -> Finding:
    drifted = [item for item in items if not item.holds]
    missing = [
        item
        for item in drifted
        if item.found is MISSING
        and _runs_us(item)
        and not isinstance(item.change, Default | Remove)
    ]
    if missing:
        return Finding("wiring", "fail", f"missing: {_places(missing)}", FIX)
    if drifted:
        detail = f"not as this cavemem would write it: {_places(drifted)}"
        return Finding("wiring", "warn", detail, FIX)
    return Finding("wiring", "ok", "all is registered")


def _runs_us(item: Item) -> bool:
    return isinstance(item.change, OwnFile) or any(
        recognise.in_list([getattr(item.change, "value", None)])
    )


def _places(items: list[Item]) -> str:
    keys: dict[str, list[str]] = {}
    for item in items:
        keys.setdefault(str(item.path), []).append(".".join(getattr(item.change, "keys", ["all"])))
    return "; ".join(f"{', '.join(dict.fromkeys(names))} in {path}" for path, names in keys.items())


def _hooks(
    installer: Installer, adapter: Adapter, target: Target, items: list[Item]
) -> Iterator[Finding]:
    hooks, programs = [], set()
    for item in items:
        if isinstance(item.change, OwnFile):
            if item.is_ours and item.change.events:
                hooks += [hook_probe.Hook(e, target.hook_argv(e)) for e in item.change.events]
                programs.add(target.hook_program)
        elif program := recognise.hook_program(item.found):
            hooks.append(hook_probe.Hook(item.change.keys[-1], hook_probe.argv_of(item.found)))
            programs.add(program)
        elif recognise.is_predecessor(item.found) and not recognise.is_server(item.found):
            detail = f"{item.path} still runs the npm package's command"
            yield Finding("hooks", "fail", detail, FIX)
    if absent := [found for program in programs if (found := _absent("hooks", program))]:
        yield from absent
    elif hooks:
        if problem := hook_probe.problem(installer.home, adapter.ide, hooks):
            yield Finding(
                "hooks", "fail", problem, f"{FIX} If that does not help, reinstall cavemem."
            )
        else:
            yield Finding("hooks", "ok", f"{len(hooks)} hooks ran against a scratch store")


def _servers(items: list[Item], scratch: str | None) -> Iterator[Finding]:
    for item in items:
        if not (
            recognise.is_server(getattr(item.change, "value", None)) and item.found is not MISSING
        ):
            continue
        argv = recognise.server_argv(item.found)
        variables = [
            (str(name), str(value))
            for key in _ENV_KEYS
            if argv and isinstance(item.found.get(key), dict)
            for name, value in item.found[key].items()
        ]
        if argv and item.found.get("disabled") is True:
            detail = f'the entry in {item.path} has "disabled": true'
            yield Finding("server-enabled", "fail", detail, "Set it to false.")
        if not argv:
            yield Finding("server", "fail", f"the entry in {item.path} has no command", FIX)
        elif absent := _absent("server", argv[0]):
            yield absent
        elif problem := server_probe.problem(tuple(argv), tuple(variables), scratch):
            yield Finding("server", "fail", f"{' '.join(argv)}: {problem}", FIX)
        else:
            yield Finding("server", "ok", "it shook hands and listed its tools")


def _absent(name: str, program: str) -> Finding | None:
    if shutil.which(program):
        return None
    if os.path.isabs(program):
        return Finding(name, "fail", f"the command {program} is gone, or cannot be run", FIX)
    return Finding(name, "warn", f"{program} is not on PATH", "Add cavemem's folder to PATH.")
