"""Drive the real OpenCode 2 (`opencode run`), on a private server or in its background service."""

import json
import os
import time

from rig import chat, opencode
from rig.model import McpCall, Shell
from support.programs import require
from support.sandbox import REPOSITORY

BIN = REPOSITORY / ".tools" / "opencode2" / "node_modules" / ".bin"


def on_path(sandbox):
    """Both versions are called `opencode`."""
    require(BIN.exists(), "npm, and then run `tests/run --all`")
    return sandbox.with_env(PATH=f"{BIN}{os.pathsep}{sandbox.env()['PATH']}", **opencode.ENV)


def run(sandbox, prompt, script, flags=()):
    def launch(url):
        argv = ["opencode", "run", "--standalone", "--model", "rig/scripted", *flags]
        env = on_path(sandbox).env(OPENCODE_CONFIG_CONTENT=opencode.config(url))
        return sandbox.run(argv, 120, prompt, **env)

    return play(sandbox, script, launch)


def play(sandbox, script, launch):
    def call(step):
        if isinstance(step, Shell):
            return "shell", {"command": step.command}
        if isinstance(step, McpCall):
            code = f"return await tools.{step.server}.{step.tool}({json.dumps(step.arguments)})"
            return "execute", {"code": code}
        return "write", {"path": str(sandbox.project / step.path), "content": step.text}

    def stall(step, request):
        """Its first requests do not wait for an MCP server."""
        if isinstance(step, McpCall) and f"tools.{step.server}." not in request:
            time.sleep(0.5)
            return "execute", {"code": f"return typeof tools[{step.server!r}]"}
        return None

    return chat.play(script, call, launch, stall)
