"""Drive the real Codex CLI (`codex exec`) against a scripted OpenAI Responses server.

The default model works in "code mode": it is offered one `exec` tool that runs JavaScript,
and reaches the shell, the patch tool and MCP tools as methods of a `tools` object.
"""

from __future__ import annotations

import json
import re
import subprocess
import uuid
from collections.abc import Sequence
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
    endless,
    model_server,
    sse,
)
from support.sandbox import Sandbox

Json = dict[str, Any]

QUIET = ["-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"]
LIST_TOOLS = "text(ALL_TOOLS.map(tool => tool.name).join(' '));"


def run(sandbox: Sandbox, prompt: str, script: Sequence[Step], flags: Sequence[str] = ()) -> Run:
    """Play `script` as the model in one headless session; `flags` is e.g. `["resume", "--last"]`.

    Hook trust and MCP approval are left as the user's own config has them.
    """
    model = _Model(script)
    with model_server(model.respond) as url:
        argv = ["codex", "exec", *_provider(url), *QUIET, "--sandbox=workspace-write"]
        argv += ["--skip-git-repo-check", *flags, "-"]
        done = sandbox.run(argv, stdin=prompt, RIG_API_KEY="dummy")
    result = model.run
    result.exit_code, result.stdout, result.stderr = done.returncode, done.stdout, done.stderr
    return result


def hooks_list(sandbox: Sandbox) -> Json:
    """Codex's own view of the project's hooks: `hooks` (with trust), `warnings`, `errors`."""
    client = {"name": "rig", "version": "0"}
    requests = [
        {"id": 0, "method": "initialize", "params": {"clientInfo": client}},
        {"method": "initialized"},
        {"id": 1, "method": "hooks/list", "params": {"cwds": [str(sandbox.project)]}},
    ]
    with subprocess.Popen(
        ["codex", *QUIET, "app-server"],
        cwd=sandbox.project,
        env=sandbox.env(),
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        assert server.stdin and server.stdout
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        for reply in map(json.loads, server.stdout):
            if reply.get("id") == 1:
                return dict(reply["result"]["data"][0])
    raise RuntimeError("codex app-server exited without answering hooks/list")


def _provider(url: str) -> list[str]:
    table = f'name="rig",base_url="{url}/v1",env_key="RIG_API_KEY",stream_max_retries=0'
    return ["-c", 'model_provider="rig"', "-c", f"model_providers.rig={{{table}}}"]


class _Model:
    """Answers each agent request with the next step and records what came back."""

    def __init__(self, script: Sequence[Step]) -> None:
        self.run = Run()
        self._steps = endless(script)
        self._pending = ""  # id of the `exec` call whose output is awaited

    def respond(self, path: str, body: Json) -> Reply:
        if path != "/v1/responses":
            return 404, "application/json", "{}"
        metadata = json.loads(body["client_metadata"]["x-codex-turn-metadata"])
        if metadata["request_kind"] != "turn":  # a side request, such as compaction
            return _stream(_message("ok"))
        self.run.last_request = json.dumps(body)
        if not self.run.first_request:
            messages = [item for item in body["input"] if item["type"] != "additional_tools"]
            seen = {"instructions": body.get("instructions"), "input": messages}
            self.run.first_request = json.dumps(seen, ensure_ascii=False)
            return self._exec(LIST_TOOLS)  # MCP tools are deferred: the request names none
        for item in body["input"]:
            if item["type"] == "custom_tool_call_output" and item["call_id"] == self._pending:
                self._record(item["output"])
        step = next(self._steps)
        if isinstance(step, UsageLimit | Kill):
            return cut_off(step)
        if isinstance(step, Say):
            return _stream(_message(step.text))
        return self._exec(_code(step), getattr(step, "remark", ""))

    def _record(self, output: str | list[Json]) -> None:
        self._pending = ""
        if not isinstance(output, str):  # the first part is a status and timing header
            output = "\n".join(part.get("text", "") for part in output[1:])
        if self.run.tools:
            self.run.results.append(output)
        else:
            self.run.tools = output.split()

    def _exec(self, code: str, remark: str = "") -> Reply:
        self._pending = f"call_{uuid.uuid4().hex}"
        call = {"type": "custom_tool_call", "call_id": self._pending, "name": "exec", "input": code}
        if remark:
            return _stream(_message(remark) | {"phase": "commentary"}, call)
        return _stream(call)


def _code(step: Shell | WriteFile | McpCall) -> str:
    if isinstance(step, Shell):
        arguments = json.dumps({"cmd": step.command, "yield_time_ms": 25_000})
        return f"text((await tools.exec_command({arguments})).output);"
    if isinstance(step, WriteFile):
        added = "".join(f"+{line}\n" for line in step.text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {step.path}\n{added}*** End Patch\n"
        return f"text(await tools.apply_patch({json.dumps(patch)}));"
    name = re.sub(r"\W", "_", f"mcp__{step.server}__{step.tool}", flags=re.ASCII)
    call = f"await tools.{name}({json.dumps(step.arguments)})"
    return f"for (const part of ({call}).content) text(part.text);"


def _message(text: str) -> Json:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}


def _stream(*items: Json) -> Reply:
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    response = {"id": f"resp_{uuid.uuid4().hex}", "usage": usage}
    events: list[Json] = [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response},
    ]
    return sse([(event["type"], event) for event in events])
