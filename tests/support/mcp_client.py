"""The official SDK's client, talking to `cavemem mcp`, for synchronous tests."""

import json
from contextlib import contextmanager, nullcontext

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from cavemem.server import stdio, tool_sets


class Server:
    def __init__(self, box, portal, client):
        self._box = box
        self._portal = portal
        self.client = client

    def ask(self, method, *args):
        with nullcontext() if self._box.has_processes else self._box.entered():
            return self._portal.call(getattr(self.client, method), *args)

    def text(self, tool, /, failed=False, **arguments):
        result = self.ask("call_tool", tool, arguments)
        (block,) = result.content
        assert result.is_error == failed, block.text
        assert result.structured_content is None
        return block.text

    def call(self, tool, /, **arguments):
        reply = json.loads(self.text(tool, **arguments))
        assert isinstance(reply, dict)
        return reply


@contextmanager
def serve(box, args=("mcp",), **options):
    if box.has_processes:
        server = StdioServerParameters(
            command=str(box.bin / "cavemem"), args=list(args), env=box.env(), cwd=box.project
        )
    else:
        server = stdio.build(tool_sets.load(args[2] if args[1:] else "default"))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Server(box, portal, client)
