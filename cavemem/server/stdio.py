"""Serving a tool set over stdio. IDEs wait little, so the store is opened only when needed."""

import os
import signal
import threading
from collections.abc import Callable, Mapping
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from cavemem.base.errors import CavememError
from cavemem.base.text import well_formed
from cavemem.base.version import __version__
from cavemem.memory.arguments import Agent
from cavemem.memory.facade import Memory
from cavemem.plugin.host import Adapter
from cavemem.server import clients, opening, project_lookup, resources
from cavemem.server.tools import Result, Tool, ToolSet, convert
from cavemem.server.watching import Watcher
from cavemem.store.fields import pack

Context = ServerRequestContext[Any]


def serve(tool_set: ToolSet, wait_for_the_ide: Callable[[], None]) -> None:
    adapter = clients.named_adapter()
    finish = _start_watching(adapter)
    threading.Thread(target=_exit_with_parent, args=(wait_for_the_ide, finish), daemon=True).start()
    server = build(tool_set, clients.briefing(adapter))

    async def run() -> None:
        onward, messages = anyio.create_memory_object_stream[Any]()
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(opening.forward, incoming, onward)
            await server.run(messages, outgoing, server.create_initialization_options())

    try:
        anyio.run(run)
    finally:
        finish()


def _start_watching(adapter: Adapter | None) -> Callable[[], None]:
    """Return what must be called before the server exits."""
    if not (adapter and adapter.ide.client.is_watched):
        return lambda: None
    watcher = Watcher(adapter)
    watcher.start()

    def finish_and_exit(*_: object) -> None:
        watcher.finish()
        os._exit(0)

    signal.signal(signal.SIGTERM, finish_and_exit)
    return watcher.finish


def _exit_with_parent(wait: Callable[[], None], finish: Callable[[], None]) -> None:
    wait()
    finish()
    os._exit(0)


def build(tool_set: ToolSet, briefing: str = "") -> Server[Any]:
    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(*named) for named in tool_set.tools.items()])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if params.name not in tool_set.tools:
                raise CavememError(f"There is no such tool. Choose: {', '.join(tool_set.tools)}.")
            tool = tool_set.tools[params.name]
            folder = await project_lookup.folder(context)
            session = clients.calling_session(context.meta) if tool.effect != "reads" else ""
            result = await anyio.to_thread.run_sync(
                _call, tool, params.arguments or {}, folder, session
            )
        except CavememError as error:
            return _reply(str(error), failed=True)
        except OSError as error:
            return _reply(f"Memory failed: {error}. `cavemem doctor` says what to do.", failed=True)
        return _reply(result)

    return Server(
        "cavemem",
        version=__version__,
        instructions="\n\n".join(filter(None, [tool_set.instructions, briefing])),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        **resources.handlers(tool_set),
    )


def _listed(name: str, tool: Tool) -> types.Tool:
    # Some IDEs ask for approval unless a tool is read-only, or neither destructive nor open-world.
    if tool.effect == "reads":
        hints = types.ToolAnnotations(read_only_hint=True)
    else:
        hints = types.ToolAnnotations(
            destructive_hint=tool.effect == "deletes", open_world_hint=False
        )
    return types.Tool(
        name=name, description=tool.description, input_schema=tool.schema(), annotations=hints
    )


def _call(tool: Tool, given: Mapping[str, Any], folder: str | None, session: str) -> Result:
    project = ""
    if tool.in_project:
        project = convert("project", given.get("project") or "", str)
    lost = tool.in_project and not (project or folder)
    if lost and tool.effect == "writes" and given.get("scope") != "global":
        raise CavememError(project_lookup.UNKNOWN)
    with Memory(project, cwd=folder or os.path.expanduser("~"), agent=Agent(session)) as memory:
        result = tool.function(memory, **tool.arguments(given))
    if not lost:
        return result
    if isinstance(result, str):
        return f"{result}\n\n{project_lookup.UNKNOWN}"
    return {**result, "note": project_lookup.UNKNOWN}


def _reply(result: Result, failed: bool = False) -> types.CallToolResult:
    text = well_formed(result if isinstance(result, str) else pack(result))
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)], is_error=failed
    )
