import json

import pytest
from mcp import types

from support import stores
from support.mcp_client import serve

TEXTS = [f"step {n} of the plan" for n in range(9)] + ["the quokka step"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_from_search_to_timeline_to_the_whole_record(box, mode):
    stores.fill(box, TEXTS, ts=1_767_000_000_000)
    with serve(box, mode=mode) as server:
        assert "search" in server.client.instructions
        (hit,) = server.call("search", query="quokka", wait_for_previous=True, limit="3")["hits"]
        assert hit.keys() >= {"id", "score", "snippet", "session_id", "ts"}
        assert hit["ts"] == "2025-12-29T09:20:00.010Z"
        around = server.call("timeline", session_id="past", around_id=5, limit=3)["records"]
        assert [record["preview"] for record in around] == TEXTS[3:6]
        (uuid,) = box.sql("SELECT uuid FROM records WHERE id = 3")[0]
        whole = server.call("get_observations", ids=[hit["id"], "mem_2", uuid, 99])
        assert [record["content"] for record in whole["records"]] == [TEXTS[9], TEXTS[1], TEXTS[2]]
        assert whole["missing"] == ["99"]
        assert server.call("list_sessions")["sessions"] == [
            {"id": "past", "ide": "codex", "cwd": str(box.project),
             "started_at": "2025-12-29T09:20:00.000Z", "ended_at": None,
             "title": "step 0 of the plan", "status": "unfinished", "branch": ""}
        ]  # fmt: skip
        box.session().prompt("captured while the server runs")
        assert server.call("search", query="captured")["hits"]


def test_schemas_are_flat_and_mistakes_are_explained(box):
    with serve(box) as server:
        for tool in server.ask("list_tools").tools:
            assert tool.input_schema["type"] == "object"
            assert tool.annotations.read_only_hint or tool.annotations.open_world_hint is False
            assert not any(
                word in json.dumps(tool.input_schema) for word in ("$ref", "anyOf", "null")
            )
        assert "'query' is missing" in server.text("search", failed=True)
        assert "integer" in server.text("search", failed=True, query="x", limit="many")
        assert "no session" in server.text("timeline", failed=True, session_id="nobody")
        assert "no project" in server.call("search", query="x", project="nowhere")["note"]


def test_a_server_started_in_the_home_folder_says_that_it_is_lost(box):
    stores.fill(box, TEXTS)
    with serve(box.at(".").with_env(CAVEMEM_PROJECT_DIR="${workspaceFolder}")) as server:
        lost = server.call("search", query="quokka")
        assert lost["hits"] == []
        assert "Cannot tell which project" in lost["note"]
        assert server.call("search", query="quokka", project="app").keys() == {"hits"}


@pytest.mark.filterwarnings("ignore:The roots capability")
def test_the_clients_roots_name_the_project(box):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=box.project.as_uri())])

    stores.fill(box, TEXTS)
    with serve(box.at("."), mode="legacy", list_roots_callback=roots) as server:
        assert server.call("search", query="quokka")["hits"]


@pytest.mark.filterwarnings("ignore:The roots capability")
def test_of_two_roots_the_one_in_which_the_server_was_started_counts(box):
    listed = [types.Root(uri=one.project.as_uri()) for one in (box.repository("first"), box)]

    async def roots(context):
        return types.ListRootsResult(roots=listed)

    stores.fill(box, TEXTS)
    with serve(box.at("app/src"), mode="legacy", list_roots_callback=roots) as server:
        assert server.call("search", query="quokka")["hits"]
