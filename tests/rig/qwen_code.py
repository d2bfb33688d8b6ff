"""Drive the real Qwen Code (`qwen -p`)."""

from functools import partial

from rig import chat
from rig.model import McpCall, Shell

ENV = {"OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "scripted", "NO_COLOR": "1"}


def call(sandbox, step):
    if isinstance(step, Shell):
        return "run_shell_command", {"command": step.command, "is_background": False}
    if isinstance(step, McpCall):  # deferred, so the request does not list it
        return "tool_call", {
            "name": f"mcp__{step.server}__{step.tool}",
            "arguments": step.arguments,
        }
    return "write_file", {"file_path": str(sandbox.project / step.path), "content": step.text}


def run(sandbox, prompt, script, flags=()):
    def launch(url):
        argv = ["qwen", "--auth-type", "openai", "--yolo", *flags, "-p", prompt]
        return sandbox.run(argv, **ENV, OPENAI_BASE_URL=url)

    return chat.play(script, partial(call, sandbox), launch)
