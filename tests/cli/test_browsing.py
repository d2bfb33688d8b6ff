"""`sessions`, `show`, `blame`, `stats` and the bare command."""

import re
from datetime import datetime

import pytest

from cavemem.base import clock
from cavemem.context import diffs
from support import fakes, stores
from support.terminal import on_terminal, seen
from support.work import fix_rounding

LOS_ANGELES = "PST8PDT,M3.2.0,M11.1.0"
EVENING = int(datetime.fromisoformat("2026-03-14T22:00-07:00").timestamp() * 1000)
ROUNDING = "7c1f0e52-93aa-4c55-8d0e-5a0d6a3f11aa"


@pytest.fixture
def work(box):
    stores.fill(box, ["Rename the invoice module"], ts=EVENING)
    fix_rounding(box.quick_session(ROUNDING))
    return box


def test_sessions_are_listed_and_filtered(work):
    def ids(box, *flags):
        return [found["id"] for found in box.json("sessions", *flags)["sessions"]]

    own = work.repository("own")
    own.cli("init")
    own.quick_session("apart").prompt("In a store of its own")
    work.quick_session("silent").start()
    latest, _ = work.json("sessions")["sessions"]
    assert latest.keys() >= {
        "id",
        "title",
        "status",
        "project",
        "ide",
        "branch",
        "started_at",
        "ended_at",
    }
    assert (latest["title"], latest["status"], latest["project"]) == (
        "Invoice totals are one cent off. Fix it.",
        "unfinished",
        "app",
    )
    assert ids(work, "--ide", "codex") == ids(work, "--before", "yesterday") == ["past"]
    assert (
        ids(work, "--branch", "main")
        == ids(work, "--since", "today")
        == ids(work, "--limit", "1")
        == [ROUNDING]
    )
    assert ids(work, "--all-projects") == ["apart", ROUNDING, "past"]
    assert "In a store of its own" in work.cli("show", "apa").stdout
    assert ids(work.with_env(TZ=LOS_ANGELES), "--before", "2026-03-15") == ["past"]
    assert "No session matches" in work.cli("sessions", "--before", "2026-03-15").stdout


def test_a_finished_session_is_named_after_its_first_task(box):
    session = box.quick_session()
    for request in (
        "Move the invoice totals over to Decimal",
        "Could the changelog mention the new rounding",
    ):
        session.prompt(request)
        session.edit(f"{request[:4]}.md")
        session.answer("Done.")
    assert box.json("sessions")["sessions"][0]["title"].startswith("Move the invoice")
    assert box.json("blame", "Coul.md")["sessions"][0]["title"].startswith("Could the changelog")


def test_a_session_is_shown_as_a_conversation_and_a_record_in_full(work):
    text = work.cli("show", "7c1f").stdout
    assert (
        text.index("You ")
        < text.index("one cent off. Fix it.\n\nclaude-code")
        < text.index("$ make migrate")
    )
    assert "ERROR: cannot cast total" in text and "4 passed" not in text
    assert re.search(r"-a\n +\+b\n(?s:.*)4 passed", work.cli("show", "7c1f", "--full").stdout)
    assert [one["content"] for one in work.json("show", ROUNDING, "--last", "2")["records"]] == [
        "thanks",
        "You're welcome.",
    ]
    (hit,) = work.search("cast")
    assert "In session 7c1f0e52\n" in work.cli("show", f"#{hit['id']}").stdout
    assert work.json("show", hit["id"])["record"]["step"]["outcome"] == "failed"
    assert "cavemem sessions" in work.cli("show", "nothing", status=1).stderr
    work.quick_session("7c1f9").prompt("A twin")
    assert "Give more of the id" in work.cli("show", "7c1f", status=1).stderr


def test_forget_takes_the_start_of_an_id_only_when_it_asks(work):
    assert ROUNDING in work.cli("forget", "--session", "7c1f0e52", "--yes").stderr
    assert len(work.texts()) > 1
    assert "Forgot 10 records." in seen(work, "forget", "--session", "7c1f0e52", typed="y\n")


def test_blame_names_the_sessions_that_changed_a_file(work):
    later = work.quick_session("later")
    later.prompt("Add a currency column to the invoices")
    later.prompt("continue")
    later.edit("src/invoice.py")
    later.edit("src/invoice.py", "b", "c")
    later.edit("src/my_invoice.py")
    later.edit('docs/"odd" OR näme.md')
    reader = work.quick_session("reader")
    reader.tool("Read", {"file_path": str(work.project / "src/invoice.py")}, "text")
    reader.tool(
        "Edit",
        {"file_path": str(work.project / "src/invoice.py"), "old_string": "x"},
        error="No match",
    )
    work.write("app/src/invoice.py", "")

    found = work.json("blame", "src/invoice.py")["sessions"]
    assert [(one["id"], one["title"][:9], len(one["records"])) for one in found] == [
        ("later", "Add a cur", 2),
        (ROUNDING, "Invoice t", 1),
    ]
    for box, path in (
        (work.at("app/src"), "invoice.py"),
        (work, work.project / "src/invoice.py"),
        (work, "invoice.py"),
    ):
        assert box.json("blame", path)["sessions"] == found
    assert len(work.json("blame", "src/")["sessions"][0]["records"]) == 3
    assert "Add a currency column" in work.cli("blame", 'docs/"odd" OR näme.md').stdout
    assert "No session" in work.cli("blame", "*").stdout
    reader.shell("grep total src/invoice.py")
    reader.shell("cd src && sed -i s/a/b/ invoice.py")
    first = work.json("blame", "src/invoice.py")["sessions"][0]
    assert (first["id"], len(first["records"])) == ("reader", 1)


def test_stats_count_by_local_day_and_name_the_cost(work):
    stores.fill(
        work, ["Before midnight", "After it"], session="night", ts=EVENING + 2 * clock.HOUR - 2
    )
    work.quick_session().start()
    found = work.with_env(TZ=LOS_ANGELES).json("stats")
    assert [(day["name"], day["prompts"]) for day in found["days"][1:]] == [
        ("2026-03-15", 1),
        ("2026-03-14", 2),
    ]
    assert [(ide["name"], ide["sessions"], ide["tool_calls"]) for ide in found["ides"]] == [
        ("claude-code", 1, 6),
        ("codex", 2, 0),
    ]
    assert found["projects"] == [found["total"] | {"name": "app"}]
    assert (
        sum(cost["tokens"] for cost in found["injected"])
        == work.sql("SELECT sum(tokens) FROM injections")[0][0]
        > 0
    )
    assert found["bytes"] >= (work.data / "memory.db").stat().st_size
    assert work.json("stats", "--since", "1d")["total"]["sessions"] == 1


def test_with_no_command_a_terminal_gets_the_state_of_the_work(box):
    assert "cavemem install --all" in seen(box)
    assert not (box.data / "memory.db").exists()
    fix_rounding(box.quick_session(ROUNDING))
    text = seen(box)
    for part in (
        "Unfinished: Invoice totals",
        "Tell finance",
        "make migrate",
        "cavemem continue t1",
        "just now",
    ):
        assert part in text


def test_a_terminal_gets_colour_and_a_pager_and_a_pipe_gets_neither(work):
    assert "2026-03-14 22:00" in seen(
        work, "search", "rename", "--before", "2026-03-15", TZ=LOS_ANGELES
    )
    piped = work.with_env(TZ=LOS_ANGELES, FORCE_COLOR="1").cli("search", "rename").stdout
    assert (
        piped
        == "#1  2026-03-14 22:00  prompt, codex, t1 unfinished\n    Rename the invoice module\n"
    )
    assert "\x1b[1;33mRename" in on_terminal(work, "search", "rename", PAGER="less")
    assert "paged: " in seen(work, "sessions", PAGER="sed 's/^/paged: /'")
    for command in ((), ("status",), ("handoff",)):
        assert "\x1b" not in on_terminal(work, *command, NO_COLOR="1")
    assert not re.search(
        r"\x1b\[[\d;]+m", on_terminal(work, "search", "rename", PAGER="less", NO_COLOR="1")
    )


def test_stored_text_stays_text_and_fits_the_terminal(box):
    odd = (
        "[red]x[/red] :smile: <i>it</i> \x1b]0;title\x07\x1b[2J\r\x9b1m\u202e &#27;[2J &#13; "
        + "日本語" * 40
    )
    session = box.quick_session(f"id{odd}"[:60])
    session.prompt(odd)
    session.edit(f"src/{odd[:50]}.py", "a", odd)
    session.shell(odd, odd, code=1)
    session.answer(
        f"<div>block</div>\n\n{odd}\n\n[link](https://example.com/\x1b)\n\n```py\n{odd}\n```\nShall I?"
    )
    box.remember(odd, "--topic", odd)
    commands = [
        (),
        ("sessions",),
        ("show", "id", "--full"),
        ("notes",),
        ("search", "smile"),
        ("blame", "src"),
    ]
    for command, columns in [*((one, 80) for one in commands), (("sessions",), 160)]:
        text = seen(box, *command, columns=columns)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", text), command
        assert "[red]x[/red] :smile:" in text, command
        assert (
            max(len(line) + len(re.findall("[日本語]", line)) for line in text.split("\n"))
            <= columns
        )
    assert "<div>block</div>" in seen(box, "show", "4")


@pytest.mark.parametrize("columns", [50, 80])
def test_messages_wrap_between_words_and_keep_commands_whole(work, columns):
    for command in (("handoff",), ("load-context",), ("demo",), ("prune",), ("blame", "no.py")):
        text = seen(work, *command, columns=columns)
        assert max(map(len, text.split("\n"))) <= columns, command
    assert "`cavemem search --file PATH`" in text
    assert "`cavemem show SESSION`" in seen(work, "sessions", columns=columns)
    wrapped = seen(work, "handoff", columns=columns).replace("\n> ", " ")
    assert wrapped.split() == work.cli("handoff").stdout.replace("\n> ", " ").split()


@pytest.mark.parametrize(
    "later",
    [
        "can you create a branch, commit and open a PR?",
        "sorry, the version would be 2.1 instead",
        "question: why not go to an even newer one?",
        "/ship-it this closes the open issue",
    ],
)
def test_a_reply_or_a_request_to_commit_does_not_name_the_session(box, later):
    session = box.quick_session()
    session.prompt("Update the payment library to its latest version")
    session.edit("requirements.txt")
    session.answer("It is updated.")
    session.prompt(later)
    assert box.json("sessions")["sessions"][0]["title"].startswith("Update the payment")
    session.answer("Done.")
    session.prompt("Make the commit hook run the fast tests only")
    session.edit(".githooks/pre-commit")
    assert box.json("sessions")["sessions"][0]["title"].startswith("Make the commit hook")


def test_blame_names_the_request_and_not_the_yes_that_followed(box):
    session = box.quick_session()
    session.prompt("Should the cache expire sooner?")
    session.answer("I think so. Shall I change it?")
    session.prompt("yes, do it")
    session.edit("cache.py")
    assert box.json("blame", "cache.py")["sessions"][0]["asked"].startswith("Should the cache")


def test_a_long_edit_shows_the_lines_that_changed_and_no_secret(box):
    password = fakes.noise(12)
    old = [f"setting_{number} = 'a value that takes up some room'" for number in range(80)]
    old[30:32] = ["- name: DB_PASSWORD", f"  value: {password}"]
    new = [*old[:33], "timeout = 60", *old[34:]]  # the name is too far away to be context
    box.quick_session().edit("settings.py", "\n".join(old), "\n".join(new))
    diff = box.json("show", "1")["record"]["step"]["diff"]
    changed = [(line["kind"], line["text"]) for line in diff if line["kind"] != "same"]
    assert changed == [("heading", "@@"), ("removed", old[33]), ("added", "timeout = 60")]
    assert "value: [redacted" in diff[1]["text"]
    assert password.encode() not in box.stored_bytes()


@pytest.mark.parametrize(
    ("change", "whole", "several", "expected"),
    [
        ("- a\nb\nc\n+ a\nB\nc", False, False, "same a|removed b|added B|same c"),
        ("- x\n+ x\n- item", False, False, "same x|added - item"),
        ("- a\n+ b\n- c\n+ d", False, True, "removed a|added b|removed c|added d"),
        ("- gone", False, False, "removed gone"),
        ("- one\n- two", True, False, "added - one|added - two"),
        ("*** Update File: a.py\n@@\n x\n-y\n+z", False, False, "heading Update File: a.py|heading @@|same x|removed y|added z"),
        ("@@\n--- a comment\n+x", False, False, "heading @@|removed -- a comment|added x"),
        ("- a\n[… 9 characters left out …]\nz", False, False, "removed a|heading [… 9 characters left out …]|unknown z"),
    ],
)  # fmt: skip
def test_an_edit_becomes_a_diff(change, whole, several, expected):
    assert (
        "|".join(f"{line.kind} {line.text}" for line in diffs.lines(change, whole, several))
        == expected
    )


@pytest.mark.parametrize(
    ("by", "title"),
    [
        ({}, "$ git diff main"),
        ({"agent_id": "a1", "agent_type": "review"}, "A subagent's work: $ git diff main"),
    ],
)
def test_a_session_without_a_prompt_is_named_by_its_first_step_and_not_its_output(box, by, title):
    box.quick_session().shell("git diff main", "diff --git a/cart.py b/cart.py", **by)
    assert box.json("sessions")["sessions"][0]["title"] == title
