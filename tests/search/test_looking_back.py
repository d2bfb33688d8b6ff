"""Looking back gives the outcome, and the request that caused each edit."""

from support import stores
from support.mcp_client import serve

ID = "7f3c9a12-0b1d-4e58-9a60-1c2d3e4f5a6b"


def two_requests(box):
    session = box.session(ID)
    session.prompt("Make the importer skip blank rows.")
    session.edit("importer.py", new="if not row: continue")
    session.edit("importer.py", new="rows = []")
    session.answer("It skips them.")
    session.prompt("Rename the logger in every module of the package.")
    for path in ("importer.py", "a.py", "b.py"):
        session.edit(path, new="log = logger()")
    (box.project / "importer.py").write_text("log = logger()\n    if not row: continue\n")


def test_blame_puts_each_edit_under_its_request_and_a_lines_writer_first(box):
    two_requests(box)
    logger, blank = changes = box.json("blame", "importer.py")["sessions"]
    assert (logger["records"], blank["records"]) == ([6], [3, 2])
    assert (logger["asked"][:6], blank["title"]) == ("Rename", "Make the importer skip blank rows.")
    assert box.json("blame", "importer.py:2")["sessions"] == changes[::-1]
    assert box.json("blame", "importer.py:120:5")["sessions"] == changes
    assert len(box.json("search", "--file", "importer.py:120")["hits"]) == 3


def test_a_hit_names_its_task_and_search_takes_an_ide_and_a_session(box):
    two_requests(box)
    box.hook(
        "codex",
        "UserPromptSubmit",
        {"session_id": "c", "cwd": str(box.project), "prompt": "blank page"},
    )
    with serve(box) as server:
        (hit,) = server.call("search", query="blank", session_id=ID[:8])["hits"]
    assert (hit["task"]["title"], hit["task"]["status"]) == (hit["snippet"], "finished")
    assert [one["ide"] for one in box.json("search", "blank", "--ide", "codex")["hits"]] == [
        "codex"
    ]


def test_every_tool_takes_a_sessions_short_id(box):
    two_requests(box)
    with serve(box) as server:
        assert len(server.call("timeline", session_id=ID[:8])["records"]) == 8
        assert server.call("summarize", session_id=ID[:8])["session_id"] == ID
        assert server.call("summarize", session_id=ID[:8], summary="Half.")["session_id"] == ID


def test_a_hint_gives_no_answer_that_its_session_overturned(box):
    session = box.session()
    session.prompt("Is the staging certificate renewed?")
    session.answer("It is not renewed.")
    session.prompt("Renew it.")
    session.shell("certbot renew")
    session.answer("It is renewed now.")
    hint = box.session().prompt("Is the staging certificate renewed?")
    assert "It is renewed now." in hint and "not renewed" not in hint


def test_recall_gives_the_answer_with_its_question(box):
    session = box.session()
    session.prompt("Builds hang on the ARM runner.")
    session.answer("Pinned qemu to 8.1.")
    hits = box.json("recall", "builds hang on ARM runner")["hits"]
    assert [hit["text"] for hit in hits] == [
        "Builds hang on the ARM runner.",
        "Pinned qemu to 8.1.",
    ]


def test_a_whole_path_is_not_matched_as_the_end_of_another(box):
    for path in ("README.md", "docs/README.md", "docs/guide.md"):
        box.session(path).edit(path)
    for asked, found in (("README.md", "README.md"), ("guide.md", "docs/guide.md")):
        assert [one["id"] for one in box.json("blame", asked)["sessions"]] == [found]


def test_a_larger_limit_only_adds_hits_and_an_agent_can_page(box):
    for session in range(30):
        own = [" ".join(f"w{session}x{n}y{m}" for m in range(1 + 7 * n % 25)) for n in range(10)]
        stores.fill(box, [f"Migration {words}" for words in own], session=f"s{session}")
    with stores.memory_of(box) as memory:
        every = [hit["id"] for hit in memory.search("migration", 1000)]
        for limit in (5, 20, 21, 60, 150):
            assert [hit["id"] for hit in memory.search("migration", limit)] == every[:limit]
    assert len(set(every)) == 300
    with serve(box) as server:
        hits = server.call("search", query="migration", limit=15, offset=90)["hits"]
    assert [hit["id"] for hit in hits] == every[90:105]
