"""Searching by file and by date, and getting hits from several sessions."""

import unicodedata

import pytest

from cavemem.base import clock
from support import releases, stores
from support.mcp_client import serve


@pytest.fixture
def worked(box):
    session = box.quick_session("first")
    session.prompt("Make the pages load faster")
    for number in range(12):
        session.tool("Read", {"file_path": "src/renderer.py"})
        session.shell(
            f"grep -n part{number} src/renderer.py", f"renderer.py: what changed {number}"
        )
    session.edit("src/renderer.py", "slow", "fast")
    session.edit("src/old_renderer.py")
    session.edit("src/renderer.py", "eager", "lazy")
    session.answer("They do.")
    return box


def test_what_changed_a_file_gives_its_edits(worked):
    hits = worked.search("What changed `renderer.py`?")
    assert [hit["snippet"] for hit in hits[:2]] == [
        "Edit src/renderer.py - eager + lazy",
        "Edit src/renderer.py - slow + fast",
    ]


def test_by_file_with_or_without_a_query(worked):
    worked.remember("Keep it pure", "--file", "src/renderer.py")
    with serve(worked) as server:
        for name in ("renderer.py", "src/renderer.py", str(worked.project / "src/renderer.py")):
            found = [hit["snippet"] for hit in server.call("search", file=name, limit=50)["hits"]]
            assert "lazy" in found[0] and "Keep it pure" in found
            assert not any("old_renderer" in snippet for snippet in found)
        assert len(server.call("search", query="fast", file="renderer.py")["hits"]) == 1
        assert server.call("search", file='no" OR "such')["hits"] == []
        assert "query" in server.text("search", failed=True)
    assert worked.json("search", "--file", "src", "--type", "tool_call")["hits"]


def test_by_dates_with_no_query(worked):
    stores.fill(worked, ["long ago"], ts=clock.now() - 9 * clock.DAY)
    assert [hit["snippet"] for hit in worked.json("search", "--before", "3d")["hits"]] == [
        "long ago"
    ]
    recent = worked.json("search", "--since", "3d", "--all-projects")["hits"]
    assert [(hit["kind"], hit["project"]) for hit in recent] == [
        ("answer", "app"),
        ("prompt", "app"),
    ]


def test_ten_hits_come_from_several_sessions(box):
    stores.fill(
        box, [f"flaky upload retry {n} {n * 7}" for n in range(30)], session="long", kind="tool_use"
    )
    for name in ("b", "c", "d"):
        stores.fill(box, [f"the upload in {name} is flaky"], session=name, kind="tool_use")
    assert (
        len({hit["session_id"] for hit in box.search("flaky upload retry", "--limit", "10")}) == 4
    )


@pytest.mark.parametrize("text", ["データベースの設定", "데이터베이스 설정"])
@pytest.mark.parametrize(("stored", "asked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_text_is_found_in_either_unicode_form(box, text, stored, asked):
    stores.fill(box, [unicodedata.normalize(stored, text)])
    with stores.memory_of(box) as memory:
        assert memory.search(unicodedata.normalize(asked, text[:3]))


def test_decomposed_text_of_the_released_version_is_found_and_can_be_forgotten(box):
    releases.running(box).session().prompt(unicodedata.normalize("NFD", "데이터 aardvark"))
    assert box.search("데이터")
    box.cli("forget", "1")
    assert b"aardvark" not in (box.data / "memory.db").read_bytes()


def test_sessions_by_time_and_long_records_in_parts(worked):
    stores.fill(worked.repository("other"), ["0123456789"], ts=clock.now() - 9 * clock.DAY)
    with serve(worked) as server:
        (own,) = server.call("list_sessions", since="3d", all_projects=True)["sessions"]
        (old,) = server.call("list_sessions", before="3d", all_projects=True)["sessions"]
        last = [len(worked.texts())]
        first, rest = (
            server.call("get_observations", ids=last, max_chars=6, offset=offset)["records"][0]
            for offset in (0, 6)
        )
    assert (own["title"], own["status"], own["branch"]) == (
        "Make the pages load faster",
        "finished",
        "main",
    )
    assert old["project"] == "other"
    assert (first["content"], first["next_offset"], first["length"]) == ("012345", 6, 10)
    assert rest["content"] == "6789" and "next_offset" not in rest
