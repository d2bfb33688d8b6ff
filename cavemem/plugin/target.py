"""Where an adapter is being installed, and the commands that it should register."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cavemem.base import python_path
from cavemem.base.home import DB_VARIABLE, HOME_VARIABLE

Scope = Literal["user", "project"]
Platform = Literal["linux", "macos", "windows"]
Shell = Literal["posix", "powershell", "any"]
# sh reads this as /dev/null, and PowerShell as a variable that is not set, and so as $null.
PORTABLE_GUARD = " 2>${null-/dev/null}; exit 0"
_SPECIAL = '[$`%^&"“”„]'  # to cmd.exe or to PowerShell, even inside double quotes
ENV_PROGRAM = "/usr/bin/env"
NOTICE = "Written by `cavemem install`, which also overwrites it."


@dataclass(frozen=True)
class Target:
    """An adapter asks this, never the running system, so that any system can be tested."""

    ide: str
    scope: Scope
    platform: Platform
    home: Path
    project: Path  # the repository's root, or outside git the working directory
    cwd: Path
    env: Mapping[str, str]
    program: str  # `cavemem`: a full path at user scope, the bare name at project scope
    hook_program: str  # likewise `cavemem-hook`
    # The variables that our programs must get, whatever the IDE's environment holds.
    overrides: Mapping[str, str] = field(default_factory=dict)
    trust: bool = False  # pre-approve our own hooks and tools
    tool_set: str = "default"
    safe_tools: tuple[str, ...] = ()  # the set's tools, but for those that delete or review

    @property
    def root(self) -> Path:
        return self.home if self.scope == "user" else self.project

    @property
    def shell(self) -> Shell:
        return "powershell" if self.platform == "windows" else "posix"

    def folder(self, variable: str, default: Path) -> Path:
        """The folder that a variable names. Empty means unset."""
        value = self.env.get(variable, "")
        if value == "~" or value.startswith(("~/", "~\\")):
            return self.home / value[2:]
        return self.cwd / value if value else default

    def scoped(self, folder: Path, name: str) -> Path:
        """The user's folder at user scope, and otherwise the project's folder of this name."""
        return folder if self.scope == "user" else self.project / name

    @property
    def xdg_data(self) -> Path:
        return self.folder("XDG_DATA_HOME", self.home / ".local" / "share")

    @property
    def xdg_config(self) -> Path:
        return self.folder("XDG_CONFIG_HOME", self.home / ".config")

    @property
    def app_config(self) -> Path:
        """Where desktop programs keep their settings on this system."""
        if self.platform == "windows":
            return self.folder("APPDATA", self.home / "AppData" / "Roaming")
        if self.platform == "macos":
            return self.home / "Library" / "Application Support"
        return self.xdg_config

    @property
    def server_args(self) -> list[str]:
        return ["mcp"] + (["--tools", self.tool_set] if self.tool_set != "default" else [])

    def server(self, env_key: str = "env", **env: str) -> dict[str, Any]:
        """The usual entry for a server on stdio: `command`, `args` and any variables."""
        variables = {**self.overrides, **env}
        entry = {"command": self.program, "args": self.server_args}
        return entry | ({env_key: variables} if variables else {})

    def hook_argv(self, event: str) -> list[str]:
        return [*self._env_words(), *self._hook_words(event)]

    def _hook_words(self, event: str) -> list[str]:
        argv = [self.hook_program, self.ide, event]
        for flag, variable in (("--home", HOME_VARIABLE), ("--db", DB_VARIABLE)):
            argv += [flag, self.overrides[variable]] if variable in self.overrides else []
        return argv

    def _env_words(self) -> list[str]:
        """What gives the hook a PYTHONPATH of its own, on a system that is known to have `env`."""
        path = self.overrides.get(python_path.VARIABLE)
        if path is None or self.scope == "project" or self.platform == "windows":
            return []
        if "=" in self.hook_program:  # env would take it for a variable
            return []
        return [ENV_PROGRAM, f"{python_path.VARIABLE}={path}"]

    def hook(
        self, event: str, shell: Shell | None = None, guard: bool | None = None, in_sh: bool = False
    ) -> str:
        """The hook as a command line.

        By default it is for this system's usual shell. At project scope, where colleagues on other
        systems run it, the default is a line that both sh and PowerShell understand. Pass
        `shell="any"` for an IDE that may use either PowerShell or cmd.exe on Windows.

        `guard` makes it succeed in silence when the program is gone. That is needed where a
        failure blocks the IDE, and is the default at project scope, for colleagues without cavemem.

        `in_sh` says that the IDE uses /bin/sh, and not the user's shell. That saves a process.
        """
        argv = self._hook_words(event)
        guard = self.scope == "project" if guard is None else guard
        if self.scope == "project" and shell in (None, "any") and all(map(_is_plain, argv)):
            line = " ".join(argv)
            if guard and shell == "any":  # cmd.exe fails at the redirection, and knows no comments
                return f"{line}{PORTABLE_GUARD} # || {line} 2>nul & exit 0"
            return line + (PORTABLE_GUARD if guard else "")
        if shell == "any" and self.platform == "windows" and not re.search(_SPECIAL, "".join(argv)):
            words = [word if _is_plain(word) else f'"{word}"' for word in argv]
            return f"cmd /d /c if exist {words[0]} {' '.join(words)}"
        if shell == "posix" or (shell != "powershell" and self.shell == "posix"):
            if self.platform == "windows":  # Git Bash
                argv[0] = argv[0].replace("\\", "/")
            line = shlex.join([*self._env_words(), *argv])
            if in_sh and self._env_words():
                path = self.overrides[python_path.VARIABLE]
                line = f"{python_path.VARIABLE}={path and shlex.quote(path)} {shlex.join(argv)}"
            return line + (" 2>/dev/null || true" if guard else "")
        words = [powershell_word(word) for word in argv]
        # A quoted path alone is only a string; a plain one also runs under cmd.exe.
        line = ("& " if words[0] != argv[0] else "") + " ".join(words)
        return f"try {{ {line} }} catch {{ }}; exit 0" if guard else line

    def script(self, event: str) -> str:
        """The text of a `Script` that runs the hook, and succeeds even if the program is gone."""
        return f"#!/bin/sh\n# {NOTICE}\n{self.hook(event, 'posix', guard=True)}\n"


def _is_plain(word: str) -> bool:
    return re.fullmatch(r"[\w:\\/.-]+", word, re.ASCII) is not None


def powershell_word(word: str) -> str:
    if _is_plain(word):
        return word
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
