"""Under the default settings, nothing is overwritten, dropped, misdated or reworded."""

import json

import pytest

from cavemem.base import clock
from cavemem.ingest.own_calls import without_ours
from cavemem.plugin.events import ToolCall
from cavemem.search import terse
from support import stores
from support.mcp_client import serve

FAILED = "FAILED tests/test_parser.py::test_blank - ValueError\n1 failed in 0.2s\n"
HITS = "#3  2026-03-14 19:30  note\n    An old record.\n#1  2026-03-14 19:30  prompt, codex\n    Another.\n"


def test_export_replaces_only_an_export(box):
    notes = box.write("app/notes.md", "My own text.")
    assert "not an export" in box.cli("export", "notes.md", status=1).stderr
    assert notes.read_text() == "My own text."
    box.cli("export", "memory.jsonl")
    box.remember("A later note.")
    box.cli("export", "memory.jsonl")
    assert "A later note." in (box.project / "memory.jsonl").read_text()


@pytest.mark.parametrize(
    ("line", "output", "stored_line", "stored_output"),
    [
        ("pytest -q; cavemem search 'parser error'", FAILED + HITS, "pytest -q; cavemem search …", FAILED),
        ("cavemem search x | head -9 && pytest -q", HITS + FAILED, "cavemem search … && pytest -q", FAILED),
        ("pytest | tail; cavemem recall x", FAILED + '{"hits":[]}\n', "pytest | tail; cavemem recall …", FAILED),
        ("echo 'A note.' | cavemem remember - && pytest", '{"id":"mem_4"}\n' + FAILED, "cavemem remember … && pytest", FAILED),
        ("pytest; cavemem show 1", FAILED + "#1  prompt\n\nAn old record.", "pytest; cavemem show …", FAILED),
        ("pytest; cavemem search x | tail -1", FAILED + "    Another.", "pytest; cavemem search …", ""),
    ],
)  # fmt: skip
def test_only_cavemems_part_of_a_shell_line_is_left_out(line, output, stored_line, stored_output):
    call = without_ours(ToolCall("Bash", "shell", {"command": line}, output))
    assert (call.arguments["command"], call.output) == (stored_line, stored_output)


@pytest.mark.parametrize("command", ["search zanzibarco", "notes", "sessions", "blame a.py", "show s1", "show 1", "recover 1", "handoff", "search zanzibarco --json", "notes --json", "load-context --format json"])  # fmt: skip
def test_what_our_commands_really_print_is_told_from_a_failing_test(box, command):
    session = box.quick_session("s1")
    session.prompt("Ask Zanzibarco.")
    session.edit("a.py")
    box.remember("Zanzibarco pays late.\n\nZanzibarco is a client.")
    printed = box.cli(*command.split()).stdout
    assert "Zanzibarco" in printed
    session.shell(f"pytest -q; cavemem {command}", FAILED + printed)
    assert (
        box.texts()[-1].strip() == f"$ pytest -q; cavemem {command.split()[0]} …\n{FAILED}".strip()
    )


def test_another_servers_result_is_stored(box):
    result = '{"records":[{"id":"recA1","fields":{"Name":"Shop"}}]}'
    box.quick_session().tool("mcp__airtable__list_records", {"table": "t"}, result)
    review = {
        "tool_name": "MCP:review",
        "tool_input": {"pull_request": 7},
        "tool_output": "Approved.",
    }
    box.hook("cursor", "postToolUse", box.payload("cursor", "postToolUse") | review)
    assert [text.partition("\n")[2] for text in box.texts()] == [result, "Approved."]


@pytest.fixture
def los_angeles(box):
    stores.fill(box, ["Fix the totals."], ts=clock.from_iso("2026-03-14T19:30-07:00"))
    return box.with_env(TZ="America/Los_Angeles")


@pytest.mark.parametrize(("bound", "found"), [("before", 1), ("since", 0)])
def test_a_typed_date_is_local_everywhere(los_angeles, bound, found):
    box, typed = los_angeles, (f"--{bound}", "2026-03-15")
    assert box.cli("search", "totals", *typed).stdout.count("Fix the totals.") == found
    assert (
        len(box.search("totals", *typed)) == len(box.json("sessions", *typed)["sessions"]) == found
    )
    with serve(box) as server:
        assert len(server.call("search", query="totals", **{bound: "2026-03-15"})["hits"]) == found
        assert len(server.call("list_sessions", **{bound: "2026-03-15"})["sessions"]) == found


def test_plain_text_has_local_times_and_json_has_utc(los_angeles):
    for command in ("sessions", "search totals", "show 1", "handoff past", "tasks"):
        printed = los_angeles.cli(*command.split()).stdout
        assert "2026-03-14 19:30" in printed
        assert "2026-03-15" not in printed
    assert los_angeles.search("totals")[0]["ts"].startswith("2026-03-15T02:30")


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("llm.provider", "nonsense", "none, claude-code, deepseek, ollama, openai, zhipu"),
        ("embedding.provider", "nonsense", "none, local, ollama, openai"),
        ("llm.endpoint", "http://", "address"),
        ("dataDir", "settings.json/data", "folder"),
    ],
)
def test_a_setting_is_checked_when_it_is_set(box, key, value, said):
    before = (box.data / "settings.json").read_text()
    assert said in box.cli("config", "set", key, value, status=1).stderr
    assert (box.data / "settings.json").read_text() == before


def test_an_api_key_can_stay_off_the_command_line(box):
    box.cli("config", "set", "llm.apiKey", "-", stdin="from stdin\n")
    assert json.loads((box.data / "settings.json").read_text())["llm"]["apiKey"] == "from stdin"


def test_recall_gives_a_short_answer_and_a_note_as_they_were_written(box):
    answer = (
        "The upload hung.\nIt ran for an hour, and the log shows Cannot open the file. " * 2
        + "Give a user the role."
    )
    note = "Upload policy. " + "We ship the vitamin a tablets to The Hague in the morning. " * 10
    box.quick_session().answer(answer)
    box.remember(note)
    assert answer in [hit["text"] for hit in box.recall("upload hung")]
    assert note in [hit["text"] for hit in box.recall("upload policy")]


@pytest.mark.parametrize("level", terse.LEVELS)
@pytest.mark.parametrize(
    "sentence",
    [
        "Then the log shows Cannot open the file.", "It printed please give the user an address.",
        "We met in The Hague.", "Order vitamin a tablets.", "It ends with: the server is gone.",
        "There is no route to the host.",
    ],
)  # fmt: skip
def test_long_prose_is_shortened_around_messages_and_names(sentence, level):
    filler = "Basically we moved the parser in order to share the code. " * 12
    shortened = terse.said(filler + sentence, level)
    assert shortened.endswith(sentence)
    assert len(shortened) < len(filler)
