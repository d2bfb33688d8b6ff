"""The resources and the `usage-guide` prompt of a tool set."""

import os
from typing import Any
from urllib.parse import quote

import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from cavemem.base.errors import CavememError
from cavemem.server import pages, project_lookup
from cavemem.server.tools import ToolSet

Context = ServerRequestContext[Any]
_GUIDE = "usage-guide"
_MARKDOWN = "text/markdown"


def handlers(tool_set: ToolSet) -> dict[str, Any]:
    """Arguments for the SDK's `Server`."""
    scheme = tool_set.scheme

    async def folder(context: Context) -> str:
        return await project_lookup.folder(context) or os.path.expanduser("~")

    async def list_templates(context: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(
                    uri_template=f"{scheme}://{path}", name=name, mime_type=_MARKDOWN
                )
                for path, name in pages.TEMPLATES.items()
            ]
        )

    async def list_resources(context: Context, params: object) -> types.ListResourcesResult:
        name = os.path.basename(await project_lookup.folder(context) or "")
        here = types.Resource(
            uri=f"{scheme}://context/{quote(name)}", name=name, mime_type=_MARKDOWN
        )
        return types.ListResourcesResult(resources=[here] if name else [])

    async def read(
        context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text = await anyio.to_thread.run_sync(
                pages.read, str(params.uri), scheme, await folder(context)
            )
        except CavememError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, text=text, mime_type=_MARKDOWN)]
        )

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[types.Prompt(name=_GUIDE, description="When to use which memory tool")]
        )

    async def get_prompt(
        context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name != _GUIDE:
            raise MCPError(types.INVALID_PARAMS, f"The only prompt is {_GUIDE}.")
        tools = "".join(
            f"\n- `{name}`: {tool.description}" for name, tool in tool_set.tools.items()
        )
        content = types.TextContent(type="text", text=f"{tool_set.instructions}\n{tools}")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    prompts = {"on_list_prompts": list_prompts, "on_get_prompt": get_prompt}
    resources = {
        "on_list_resource_templates": list_templates,
        "on_list_resources": list_resources,
        "on_read_resource": read,
    }
    return {**prompts, **(resources if scheme else {})}
