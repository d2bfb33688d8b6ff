"""A scratch machine of any system, with one adapter."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

from cavemem.base.home import Home
from cavemem.install.installer import Installer, Machine, own_findings
from cavemem.install.plan import Plan
from cavemem.plugin.host import Host
from cavemem.plugin.ide import Finding
from cavemem.plugin.target import Platform, Scope, Target
from cavemem.server.tool_sets import safe_tools

PROGRAMS: dict[Platform, str] = {
    "linux": "/home/li na/it's 工具/{}",
    "macos": "/Users/Li Na/工具/{}",
    "windows": "C:\\Users\\Li Na\\工具\\{}.exe",
}


class Bench:
    """`adapter` is the name of the adapter's module. All files stay under `folder`."""

    def __init__(
        self,
        adapter: str,
        folder: Path,
        platform: Platform = "linux",
        scope: Scope = "user",
        env: Mapping[str, str] | None = None,
        find_program: Callable[[str], str] | None = None,
        python_path: str = "",
    ) -> None:
        self.home = folder / "home"
        self.project = self.home / "app"
        self.scope = scope
        (self.project / ".git").mkdir(parents=True, exist_ok=True)
        host = Host(points=())
        host.add(adapter, "under test", import_module(adapter))
        (self.adapter,) = host.adapters.values()
        find_program = find_program or PROGRAMS[platform].format
        machine = Machine(platform, self.home, self.project, env or {}, find_program, python_path)
        self.data = folder / "cavemem"
        ours = Home(str(self.data), str(self.data / "memory.db"))
        ours.moved_folder = ours.moved_database = ""  # as for a user who has moved nothing
        self.installer = Installer(ours, host, safe_tools, machine)

    @property
    def target(self) -> Target:
        return self.installer.target(self.adapter, self.scope, trust=True)

    def plan(self) -> Plan:
        return self.installer.plan_install(self.adapter, self.target)

    def install(self) -> Plan:
        return self.installer.install(self.adapter, self.target)

    def uninstall(self) -> Plan:
        return self.installer.uninstall(self.adapter, self.target)

    def findings(self) -> list[Finding]:
        return list(own_findings(self.adapter, self.target))

    def snapshot(self) -> dict[Path, bytes | None]:
        """Every file and folder in the home."""
        return {
            path: path.read_bytes() if path.is_file() else None for path in self.home.rglob("*")
        }
