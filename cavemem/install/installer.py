"""Install and uninstall, for one IDE at a time."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from cavemem.base import executables, files, ids, python_path
from cavemem.base.errors import CavememError
from cavemem.base.home import DB_VARIABLE, HOME_VARIABLE, Home
from cavemem.base.project import locate
from cavemem.install import plan, programs, receipts, writing
from cavemem.install.open_configs import OpenConfigs
from cavemem.install.plan import Plan
from cavemem.install.receipts import Receipt
from cavemem.install.recognise import HOOK_NAME, NAME
from cavemem.plugin import codecs
from cavemem.plugin.host import Adapter, Host, PluginError
from cavemem.plugin.ide import Finding
from cavemem.plugin.target import Platform, Scope, Target
from cavemem.plugin.transcripts import Transcript

_ATTEMPTS = 8
_PLATFORMS: dict[str, Platform] = {"win32": "windows", "darwin": "macos"}
_PLATFORM = _PLATFORMS.get(sys.platform, "linux")


@dataclass(frozen=True)
class Machine:
    """What an install depends on; tests describe other systems with it."""

    platform: Platform = _PLATFORM
    home: Path = field(default_factory=Path.home)
    cwd: Path = field(default_factory=Path.cwd)
    env: Mapping[str, str] = field(default_factory=lambda: os.environ)
    find_program: Callable[[str], str] = programs.find
    python_path: str = field(default_factory=python_path.for_ides)


def own_findings(adapter: Adapter, target: Target) -> Iterator[Finding]:
    """The adapter's own doctor checks."""
    hook = "cavemem_doctor_checks"
    return adapter.plugin.typed(Finding, hook, target=target, configs=OpenConfigs())


@dataclass(frozen=True)
class Installer:
    home: Home
    host: Host
    safe_tools: Callable[[str], tuple[str, ...]]  # of a tool set
    machine: Machine = field(default_factory=Machine)
    repairing: bool = False  # as doctor does, which respects what the user has taken away

    @cached_property
    def _worktree(self) -> Path:
        return Path(locate(str(self.machine.cwd)).worktree)

    def target(
        self, adapter: Adapter, scope: Scope, trust: bool = False, tools: str = ""
    ) -> Target:
        """What was chosen at an earlier install holds until it is chosen anew."""
        if scope not in adapter.ide.scopes:
            raise CavememError(
                f"{adapter.ide.name} has no {scope} scope. Use --scope {adapter.ide.scopes[0]}."
            )
        machine, user = self.machine, scope == "user"
        moved = {HOME_VARIABLE: self.home.moved_folder, DB_VARIABLE: self.home.moved_database}
        overrides = {variable: value for variable, value in moved.items() if value and user}
        overrides[python_path.VARIABLE] = machine.python_path if user else ""
        target = Target(
            adapter.ide.id,
            scope,
            machine.platform,
            machine.home,
            self._worktree,
            machine.cwd,
            machine.env,
            machine.find_program(NAME) if user else NAME,
            machine.find_program(HOOK_NAME) if user else HOOK_NAME,
            overrides,
        )
        earlier = self.receipt(adapter, target) or Receipt()
        tools = tools or earlier.tool_set
        return replace(
            target, trust=trust or earlier.trust, tool_set=tools, safe_tools=self.safe_tools(tools)
        )

    def detects(self, adapter: Adapter) -> bool:
        path = self.machine.env.get("PATH", "").split(os.pathsep)
        if any(executables.find(program, path) for program in adapter.ide.programs):
            return True
        target = self.target(adapter, adapter.ide.scopes[0])
        with adapter.plugin.blamed("to name its folders"):
            folders = [adapter.ide.folder(target), *adapter.ide.other_folders(target)]
        found = {os.path.realpath(folder) for folder in folders if os.path.isdir(folder)}
        if not found:
            return False
        if self.receipt(adapter, target):
            return True
        # We may have made the folder ourselves, for another IDE that reads it too.
        return bool(found.difference(*(receipt.folders for _, receipt in self._receipts())))

    def installations(self, adapter: Adapter) -> Iterator[Target]:
        """The scopes at which cavemem is wired into the IDE, by receipt or by its entries."""
        for scope in adapter.ide.scopes:
            target = self.target(adapter, scope)
            if self._is_wired(adapter, target) and not self._is_the_users_config(adapter, target):
                yield target

    def _is_wired(self, adapter: Adapter, target: Target) -> bool:
        try:
            return bool(self.receipt(adapter, target)) or plan.is_present(adapter, target)
        except PluginError:
            raise
        except CavememError:  # a config that cannot be read
            return False

    def as_installed(self, adapter: Adapter, target: Target) -> Target:
        """A store that was moved at install stays moved, whatever this shell's variables."""
        receipt = self.receipt(adapter, target)
        if receipt is None:
            return target
        path = {python_path.VARIABLE: target.overrides[python_path.VARIABLE]}
        return replace(target, overrides=path | receipt.overrides)

    def is_sound(self, adapter: Adapter, target: Target) -> bool:
        """Whether all is registered and switched on, as far as files can tell."""
        try:
            planned = self.plan_install(adapter, self.as_installed(adapter, target))
            failing = any(found.status == "fail" for found in own_findings(adapter, target))
        except CavememError:
            return False
        has_drifted = any(
            not item.holds and item.declared.role != "skill" for item in planned.items
        )
        return not (has_drifted or planned.unreadable or failing)

    def transcripts(self, adapter: Adapter) -> Iterator[Transcript]:
        """If the adapter fails to list them, the last is one that cannot be read, and says why."""
        target = self.target(adapter, adapter.ide.scopes[0])
        try:
            yield from adapter.plugin.typed(Transcript, "cavemem_transcripts", target=target)
        except PluginError as error:
            yield Transcript.unreadable(f"the history of {adapter.ide.name}", error)

    def receipt(self, adapter: Adapter, target: Target) -> Receipt | None:
        return receipts.load(self.receipt_path(adapter, target))

    def has_receipts(self, adapter: Adapter | None = None) -> bool:
        pattern = f"{adapter.ide.id if adapter else '*'}/*.json"
        return any(Path(self.home.path("receipts")).glob(pattern))

    def projects_with_receipts(self) -> list[Path]:
        """The checkouts that have an install at project scope, and still exist."""
        found = {}
        for path, receipt in self._receipts():
            folders = (folder for name in receipt.files for folder in Path(name).parents)
            for folder in folders:
                if path.name == f"project-{ids.slug(str(folder))}.json" and folder.is_dir():
                    found[folder] = True
        return list(found)

    def plan_install(self, adapter: Adapter, target: Target) -> Plan:
        self._refuse_the_users_config(adapter, target)
        receipt, is_shared = (
            self.receipt(adapter, target),
            partial(self._is_shared, adapter, target),
        )
        planned = plan.install(adapter, target, receipt, self.repairing, is_shared)
        return self._sparing_shared_files(planned, adapter, target)

    def plan_uninstall(self, adapter: Adapter, target: Target) -> Plan:
        receipt = self.receipt(adapter, target)
        if receipt is None:
            self._refuse_the_users_config(adapter, target)
        return self._sparing_shared_files(plan.uninstall(adapter, target, receipt), adapter, target)

    def install(self, adapter: Adapter, target: Target) -> Plan:
        done = self._carry_out(adapter, target, self.plan_install)
        codecs.renew(self.home.folder, self.host)
        return done

    def uninstall(self, adapter: Adapter, target: Target) -> Plan:
        if not (self.receipt(adapter, target) or self.plan_uninstall(adapter, target).edits):
            return Plan([], None)
        return self._carry_out(adapter, target, self.plan_uninstall)

    def _is_the_users_config(self, adapter: Adapter, target: Target) -> bool:
        """Whether a project's files are the user's own, as they are in the home folder."""
        if target.scope != "project":
            return False
        if target.project == target.home.resolve():
            return True
        if "user" not in adapter.ide.scopes:
            return False
        users = plan.command_files(adapter, replace(target, scope="user"))
        return not users.isdisjoint(plan.command_files(adapter, target))

    def _refuse_the_users_config(self, adapter: Adapter, target: Target) -> None:
        if self._is_the_users_config(adapter, target):
            where = "your home folder" if target.project == target.home.resolve() else "this folder"
            raise CavememError(
                f"In {where} ({target.project}), the project's config is your own user config. "
                "Use --scope user, or run this in a project."
            )

    def _sparing_shared_files(self, planned: Plan, adapter: Adapter, target: Target) -> Plan:
        """A file of ours that several IDEs read, such as the skill, goes with the last of them."""
        kept = [
            e for e in planned.edits if e.exists or not self._is_shared(adapter, target, e.path)
        ]
        return replace(planned, edits=kept)

    def _is_shared(self, adapter: Adapter, target: Target, file: Path) -> bool:
        """Whether another receipt lists the file as wholly ours."""
        own, real = self.receipt_path(adapter, target), os.path.realpath(file)
        for path, receipt in self._receipts():
            for name, record in receipt.files.items():
                is_whole = any(claim.kind == "file" for claim in record.claims)
                if path != own and is_whole and os.path.realpath(name) == real:
                    return True
        return False

    def _receipts(self) -> Iterator[tuple[Path, Receipt]]:
        for path in Path(self.home.path("receipts")).glob("*/*.json"):
            yield path, receipts.load(path) or Receipt()

    def _carry_out(
        self, adapter: Adapter, target: Target, planner: Callable[[Adapter, Target], Plan]
    ) -> Plan:
        with files.wait_for_lock(self.home.path("install.lock")):
            for attempt in range(_ATTEMPTS):
                try:
                    return self._commit(
                        self.receipt_path(adapter, target), planner(adapter, target)
                    )
                except writing.Conflict as conflict:
                    busy = conflict
                    time.sleep(0.02 * attempt)
        raise CavememError(f"{busy} keeps changing, so it was left alone. Close the IDE and retry.")

    def _commit(self, path: Path, planned: Plan) -> Plan:
        """The receipt is written before the files and removed after them. So after a kill it
        covers all that may be there, and the next run completes the job or takes it back."""
        writing.check_writable(planned.edits)
        old, new = receipts.load(path), planned.receipt
        made = writing.missing_folders(planned.edits)
        if new:
            new.folders = sorted({*new.folders, *made, *self._folders_of_others(new)})
            if new != old:
                receipts.save(path, new)
        try:
            writing.write_all(planned.edits, Path(self.home.path("backups", "configs")))
        except BaseException:
            receipts.save(path, old)
            writing.tidy((), made)
            raise
        if old:
            writing.tidy(map(Path, old.files), () if new else old.folders)
        if new is None:
            receipts.save(path, None)
        return planned

    def _folders_of_others(self, receipt: Receipt) -> Iterator[str]:
        """Folders made for another IDE that now hold our files too: the last one out removes them."""
        for _, other in self._receipts():
            for folder in other.folders:
                if any(Path(name).resolve().is_relative_to(folder) for name in receipt.files):
                    yield folder

    def receipt_path(self, adapter: Adapter, target: Target) -> Path:
        with adapter.plugin.blamed("to name its folder"):
            anchor = adapter.ide.folder(target) if target.scope == "user" else target.project
        name = f"{target.scope}-{ids.slug(str(anchor))}.json"
        return Path(self.home.path("receipts", adapter.ide.id, name))
