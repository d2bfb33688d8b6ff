"""A scripted model behind OpenAI's chat completions, which several IDEs can be pointed at."""

import json
import re
import time
import uuid

from rig.model import (
    Kill,
    McpCall,
    OwnTool,
    Run,
    Say,
    UsageLimit,
    cut_off,
    endless,
    model_server,
    sse,
)

PLACEHOLDER = "http://127.0.0.1:1/v1"


def play(script, call, launch, stall=lambda step, request: None):
    """`call` names the IDE's own tool for a step; `launch` runs the IDE against a base URL.

    While the IDE is not ready for a step, `stall` gives a call that passes the time.
    """
    seen = Run()
    steps = endless(script)
    put_off = []

    def respond(path, request):
        if "chat/completions" not in path:
            return 404, "application/json", "{}"
        offers = request.get("tools") or []
        tools = [tool.get("function", tool.get("custom"))["name"] for tool in offers]
        if len(tools) < 2 or seen.has_answered:  # a side request, such as a title
            return _reply(request, {"content": "Scripted session"})
        seen.last_request = json.dumps(request)
        if not seen.first_request:
            seen.tools, seen.first_request = tools, json.dumps(request["messages"])
        elif results := [message for message in request["messages"] if message["role"] == "tool"]:
            seen.results = [json.dumps(result["content"]) for result in results]
        step = put_off.pop() if put_off else next(steps)
        if filler := stall(step, seen.last_request):
            put_off.append(step)
            step = OwnTool(*filler)
        if isinstance(step, UsageLimit | Kill):
            return cut_off(step)
        if isinstance(step, Say):
            seen.has_answered = step is script[-1]
            return _reply(request, {"content": step.text})
        offered = [
            t
            for t in tools
            if isinstance(step, McpCall) and step.server in t and t.endswith(step.tool)
        ]
        if isinstance(step, OwnTool):
            offered = [step.name]
        name, arguments = (min(offered, key=len), step.arguments) if offered else call(step)
        function = {"name": name, "arguments": json.dumps(arguments)}
        made = {
            "index": 0,
            "id": f"call_{uuid.uuid4().hex[:8]}",
            "type": "function",
            "function": function,
        }
        return _reply(
            request, {"content": getattr(step, "remark", "") or None, "tool_calls": [made]}
        )

    with model_server(respond) as url:
        done = launch(f"{url}/v1")
    seen.exit_code, seen.stdout, seen.stderr = done.returncode, done.stdout, done.stderr
    return seen


def point_at(path, url):
    """Put this run's model into a config that was written with PLACEHOLDER."""
    path.write_text(re.sub(r"http://127\.0\.0\.1:\d+/v1", url, path.read_text()))


def _reply(request, delta):
    message = {"role": "assistant"} | delta
    choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in delta else "stop"}
    body = {
        "id": uuid.uuid4().hex,
        "object": "chat.completion.chunk" if request.get("stream") else "chat.completion",
        "created": int(time.time()),
        "model": "scripted",
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }
    if not request.get("stream"):
        return (
            200,
            "application/json",
            json.dumps(body | {"choices": [choice | {"message": message}]}),
        )
    # As real services do, it streams the text before the calls.
    deltas = [{"role": "assistant", "content": delta["content"]}]
    if "tool_calls" in delta:
        deltas.append({"tool_calls": delta["tool_calls"]})
    head = {name: value for name, value in body.items() if name != "usage"}
    chunks = [head | {"choices": [{"index": 0, "delta": one}]} for one in deltas]
    chunks.append(body | {"choices": [choice | {"delta": {}}]})
    return sse([*((None, chunk) for chunk in chunks), (None, "[DONE]")])
