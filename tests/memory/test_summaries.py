from support import stores
from support.work import fix_rounding


def test_without_a_model_all_five_parts_are_filled(box):
    session = box.session("s")
    session.tool("Read", {"file_path": "src/invoice.py"}, "code")
    fix_rounding(session)
    with stores.memory_of(box) as memory:
        summary = memory.summarize()
        assert memory.summarize("s") | {"id": ""} == summary | {"id": ""}
    assert summary["request"] == "Invoice totals are one cent off. Fix it."
    assert summary["investigated"].startswith(
        "Read src/invoice.py. Ran `make migrate`, `pytest -q`"
    )
    assert "so 2.675 rounded down" in summary["learned"]
    assert "until src/invoice.py changed" in summary["learned"]
    assert summary["completed"].endswith("They use `Decimal` now. Changed src/invoice.py.")
    for left in ("Add a USING clause", "Tell finance", "Still failing: `make migrate`"):
        assert left in summary["next_steps"]
    assert box.sql("SELECT count(*) FROM records WHERE kind = 'summary'") == [(1,)]


def test_work_is_saved_before_compaction(box):
    session = box.session()
    session.prompt("Port the importer.")
    session.fire("PreCompact", trigger="auto")
    assert (
        "Request: Port the importer." in box.search("importer", "--type", "summary")[0]["snippet"]
    )


def test_auto_save_and_load_context_need_no_hooks(box):
    assert box.cli("load-context").stdout == ""
    assert "nothing to save" in box.cli("auto-save").stdout
    box.cli("auto-save", "--summary", "Split the parser.", "--wip", "Tests for comments")
    for text in (box.cli("load-context").stdout, box.session().start()):
        assert "Summary: Split the parser." in text
        assert "In progress: Tests for comments" in text
    saved = box.json("load-context", "--format", "json")["last_session"]
    assert saved["work_in_progress"] == "Tests for comments"
