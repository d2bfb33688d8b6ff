"""Drive the real Claude Code (`claude -p`) against a scripted Anthropic Messages server."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
import uuid
from collections.abc import Sequence
from contextlib import contextmanager
from typing import Any

from rig.model import (
    Kill,
    McpCall,
    Reply,
    Run,
    Say,
    Shell,
    Step,
    UsageLimit,
    WriteFile,
    cut_off,
    model_server,
    sse,
)
from support.sandbox import Sandbox

Json = dict[str, Any]

ENV = {
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
}


def run(
    sandbox: Sandbox,
    prompt: str,
    script: Sequence[Step],
    flags: Sequence[str] = (),
    program: Sequence[str] = ("claude",),
) -> Run:
    """Play `script` as the model in one headless session; `flags` is e.g. `["--continue"]`."""
    model = _Model(sandbox, script)
    # Stands for the user answering "yes" to each tool prompt; it loads no hook or server.
    allowed = ["Bash", "Write", *(_mcp_name(s) for s in script if isinstance(s, McpCall))]
    argv = ["-p", "--permission-mode=manual", f"--allowedTools={','.join(allowed)}"]
    with model_server(model.respond) as url:
        done = _claude(sandbox, [*argv, *flags], prompt, program, ANTHROPIC_BASE_URL=url)
    result = model.run
    result.exit_code, result.stdout, result.stderr = done.returncode, done.stdout, done.stderr
    return result


@contextmanager
def as_a_text_model(sandbox: Sandbox, answer: str):
    """Yields a sandbox in which `claude` gets this answer, and the requests that it makes."""
    requests = []

    def respond(path: str, body: Json) -> Reply:
        if path.partition("?")[0] != "/v1/messages":
            return 404, "application/json", "{}"
        requests.append(body)
        return _stream(body, {"type": "text", "text": answer})

    with model_server(respond) as url, tempfile.TemporaryDirectory() as private:
        folders = {"CLAUDE_CODE_TMPDIR": private, "XDG_RUNTIME_DIR": private}
        yield sandbox.with_env(**ENV, **folders, ANTHROPIC_BASE_URL=url), requests


def command(sandbox: Sandbox, *args: str) -> None:
    """Run one of its own subcommands, which must succeed."""
    done = _claude(sandbox, args)
    assert done.returncode == 0, done.stdout + done.stderr


def _claude(
    sandbox: Sandbox,
    args: Sequence[str],
    stdin: str = "",
    program: Sequence[str] = ("claude",),
    **env: str,
) -> subprocess.CompletedProcess[str]:
    # By default all of a user's sessions share one folder of sockets and notes under /tmp.
    with tempfile.TemporaryDirectory() as private:
        env |= ENV | {"CLAUDE_CODE_TMPDIR": private, "XDG_RUNTIME_DIR": private}
        return sandbox.run([*program, *args], 120, stdin, **env)


class _Model:
    """Answers each agent request with the next step and records what came back."""

    def __init__(self, sandbox: Sandbox, script: Sequence[Step]) -> None:
        self.run = Run()
        self._project = sandbox.project
        self._steps = list(script)
        self._pending = ""  # id of the tool call whose result is awaited
        self._searched: set[str] = set()

    def respond(self, path: str, body: Json) -> Reply:
        if path.partition("?")[0] != "/v1/messages":
            return 404, "application/json", "{}"
        if not body.get("tools"):  # a side request, such as a session title
            return _stream(body, {"type": "text", "text": "ok"})
        self._record(body)
        step = self._steps[0] if self._steps else None
        if isinstance(step, UsageLimit | Kill):
            return cut_off(step)
        remarks = [{"type": "text", "text": step.remark}] if getattr(step, "remark", "") else []
        return _stream(body, *remarks, self._next({tool["name"] for tool in body["tools"]}))

    def _record(self, body: Json) -> None:
        self.run.last_request = json.dumps(body)
        if not self.run.first_request:
            seen = {key: body.get(key) for key in ("system", "messages")}
            self.run.first_request = json.dumps(seen, ensure_ascii=False)
        # Deferred MCP tools are offered by name alone, one a line, inside a message.
        deferred = re.findall(r"(?<=\\n)mcp__[\w-]+", json.dumps(body["messages"]))
        offered = [*self.run.tools, *(tool["name"] for tool in body["tools"]), *deferred]
        self.run.tools = list(dict.fromkeys(offered))
        for message in body["messages"]:
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block.get("tool_use_id") == self._pending:
                    self.run.results.append(_text(block.get("content", "")))
                    self._pending = ""

    def _next(self, loaded: set[str]) -> Json:
        step = self._steps[0] if self._steps else Say("Done.")
        if isinstance(step, Say):
            del self._steps[:1]
            return {"type": "text", "text": step.text}
        name, arguments = self._call(step)
        if name not in loaded | self._searched and "ToolSearch" in loaded:
            self._searched.add(name)
            return _tool_use("ToolSearch", {"query": f"select:{name}"})
        del self._steps[0]
        block = _tool_use(name, arguments)
        self._pending = block["id"]
        return block

    def _call(self, step: Shell | WriteFile | McpCall) -> tuple[str, Json]:
        if isinstance(step, Shell):
            return "Bash", {"command": step.command}
        if isinstance(step, WriteFile):
            return "Write", {"file_path": str(self._project / step.path), "content": step.text}
        return _mcp_name(step), step.arguments


def _mcp_name(call: McpCall) -> str:
    return re.sub(r"[^\w-]", "_", f"mcp__{call.server}__{call.tool}", flags=re.ASCII)


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def _tool_use(name: str, arguments: Json) -> Json:
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": arguments}


def _block_events(index: int, block: Json) -> list[Json]:
    if block["type"] == "text":
        empty = block | {"text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        empty = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "content_block_start", "index": index, "content_block": empty},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def _stream(request: Json, *blocks: Json) -> Reply:
    stop = "end_turn" if blocks[-1]["type"] == "text" else "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
        "stop_reason": None,
        "usage": usage,
    }
    events: list[Json] = [
        {"type": "message_start", "message": message},
        *(event for pair in enumerate(blocks) for event in _block_events(*pair)),
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return sse([(event["type"], event) for event in events])
