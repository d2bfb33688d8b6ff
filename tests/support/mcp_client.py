"""The official SDK's client, talking to a real `cavemem mcp`, for synchronous tests."""

import json
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Server:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def ask(self, method, *args):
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
    command = StdioServerParameters(
        command=str(box.bin / "cavemem"), args=list(args), env=box.env(), cwd=box.project
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command, **options)) as client,
    ):
        yield Server(portal, client)
