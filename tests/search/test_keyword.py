import pytest
from hypothesis import given
from hypothesis import strategies as st

from cavemem.search import keyword
from support import stores

NOTES = [
    "retries use jitter",
    "we did add the login page to the menu yesterday",
    "why is the build slow",
    "do NOT touch /etc on the build host",
    "the row for user-id:7 is corrupt",
    'it\'s "open" by default',
    "the parser is written in C++",
    "plan c is vitamin c",
    "SELECT * is slow here",
    "修复了redis缓存过期的问题",
    "存在一些缓慢的查询",
    "getUserById returns null",
    "parse_http_header drops the charset",
    "TypeError: Cannot read properties of undefined (reading 'map')",
    "déployé à Đà Nẵng",
    "サーバーを再起動した",
    "सर्वर बंद है",
]


@pytest.fixture
def memory(box):
    for n, note in enumerate(NOTES):
        stores.fill(box, [note], session=f"s{n}")
    with stores.memory_of(box) as memory:
        yield memory


def test_any_text_is_a_query(memory):
    expected = {
        "why did we add jitter to the retries yesterday": 0,
        "retry": 0,
        "do NOT touch /etc": 3,
        "user-id:7": 4,
        "it's \"open": 5,
        "C++": 6,
        "*": 8,
        "缓存": 9,
        "缓存过期": 9,
        "redis": 9,
        "为什么缓存会过期": 9,
        "user by id": 11,
        "get_user_by_id": 11,
        "getuserbyid": 11,
        "parseHttpHeader": 12,
        "TypeError: Cannot read properties of undefined (reading 'id')": 13,
        "deploye": 14,
        "再起動": 15,
        "सर्वर": 16,
    }
    found = {query: [hit["snippet"] for hit in memory.search(query)] for query in expected}
    assert NOTES[11] in found.pop("user by id")
    assert {query: hits[0] for query, hits in found.items()} == {
        query: NOTES[expected[query]] for query in found
    }
    assert found["缓存"] == [NOTES[9]]
    assert memory.search("") == memory.search(" \n") == memory.search("zebra") == []


SYNTAX = st.sampled_from([*"\"'*^:()-+{}\0\ud83d", " NEAR ", " AND ", " OR ", " NOT ", "text:"])


@given(parts=st.lists(SYNTAX | st.text(max_size=5), max_size=8))
def test_no_query_is_read_as_syntax(memory, parts):
    assert NOTES[0] in [hit["snippet"] for hit in memory.search("".join(parts) + " jitter", 20)]


def test_filters(box):
    stores.fill(box, ["cache question"], ts=1_700_000_000_000)
    stores.fill(box, ["cache command"], session="later", kind="tool_use")
    for flags, expected in [
        (["--type", "prompt"], "cache question"),
        (["--before", "2024-01-01"], "cache question"),
        (["--since", "3d"], "cache command"),
        (["--limit", "1", "--project", "app", "--type", "tool_use"], "cache command"),
    ]:
        assert [hit["snippet"] for hit in box.search("cache", *flags)] == [expected]
    for flags in (
        ["--type", "poem"],
        ["--since", "last tuesday"],
        ["--limit", "0"],
        ["--project", "x"],
    ):
        assert flags[1] in box.cli("search", "cache", *flags, status=1).stderr


def test_an_old_record_is_found_by_common_words_together(box, monkeypatch):
    monkeypatch.setattr(keyword, "POSTINGS", 20)
    stores.fill(box, ["deploy staging failed", "quokka deploy"], session="old")
    stores.fill(
        box, ["deploy went well", "staging is up", "quokka failed"][:2] * 100, session="new"
    )
    stores.fill(box, ["quokka seen"], session="newest")
    with stores.memory_of(box) as memory:
        assert memory.search("deploy staging")[0]["snippet"] == "deploy staging failed"
        assert memory.search("quokka deploy")[0]["snippet"] == "quokka deploy"


def test_stored_text_cannot_steer_the_terminal(box):
    stores.fill(box, ["title \x1b]0;owned\x07 \x9b2J here"])
    assert not {"\x1b", "\x07", "\x9b"} & set(box.cli("search", "title").stdout)
