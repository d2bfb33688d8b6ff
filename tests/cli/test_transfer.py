import json

import pytest

from support import stores


def test_an_export_survives_a_round_trip_and_a_second_import_adds_nothing(box):
    box.git("remote", "add", "origin", "https://example.com/team/app")
    session = box.session()
    session.prompt("line one\u2028line two 部署")
    session.shell("make", "Error: no rule", code=2)
    session.shell("cat .env", "x")
    session.end()
    box.repository("other").session().answer("elsewhere")
    first, second = box.home / "first.jsonl", box.home / "second.jsonl"
    box.cli("export", first)
    empty = box.with_env(CAVEMEM_DB_PATH=str(box.home / "empty.db"))
    assert empty.json("import", first)["added"] == 4
    empty.cli("export", second)
    assert second.read_text() == first.read_text()
    assert [place.json("import", first)["added"] for place in (box, empty)] == [0, 0]
    assert "Error: no rule" in empty.session().prompt("continue")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_npm_packages_export_in_any_order_and_encoding(box, encoding):
    rows = list(stores.rows(box, ["fix the café test", "again"], ts=1_767_000_000_000))[::-1]
    text = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    file = box.write("npm.jsonl", text.encode(encoding))
    assert [box.at("elsewhere").json("import", file)["added"] for _ in range(2)] == [2, 0]
    hit = box.search("café")[0]
    assert (hit["session_id"], hit["kind"], hit["ts"]) == (
        "past",
        "prompt",
        "2025-12-29T09:20:00.001Z",
    )


def test_bad_lines_are_named_and_the_rest_is_imported(box):
    session, good = stores.rows(box, ["good"])
    bad = [good | {"ts": "noon"}, good | {"content": None}, good | {"fields": {"files": 1}}, [1]]
    file = stores.write_jsonl(box, [session, *bad, good])
    file.write_text(file.read_text() + '\n{"type": "obs')
    done = box.cli("import", file)
    assert all(f"line {n}:" in done.stderr for n in (2, 3, 4, 5, 7))
    assert "5 skipped" in done.stdout
    assert box.texts() == ["good"]


def test_errors_are_clear(box):
    assert "No record" in box.cli("import", box.write("x.csv", "a,b\n1,2"), status=1).stderr
    assert "missing/out.jsonl" in box.cli("export", "missing/out.jsonl", status=1).stderr
    assert "overwrite the database" in box.cli("export", box.data / "memory.db", status=1).stderr


def test_the_demo_shows_the_loop_and_leaves_nothing(box):
    before = box.snapshot(), box.stored_bytes()
    assert "- The migration needs a USING clause" in box.cli("demo").stdout
    assert (box.snapshot(), box.stored_bytes()) == before
