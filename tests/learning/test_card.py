"""The project card: the commands that work, and the traps."""

import json

import pytest

from cavemem.learning import commands
from support.sandbox import eventually

TRAP = "tox: error: no such environment here"


def work(box, *steps, sessions=3):
    """A step is a command that passes, or one with its error, or an edit."""
    for _ in range(sessions):
        session = box.session()
        session.prompt("Mend the parser.")
        for step in steps:
            if step == "edit":
                session.edit("parser.py")
            else:
                session.shell(step, "ok") if isinstance(step, str) else session.shell(*step, code=1)
        session.end()
    return session


def card(box):
    return [note["content"] for note in box.json("notes", "--type", "card")["records"]]


@pytest.mark.parametrize(
    ("line", "purpose"),
    [
        ("uv run pytest -q", "test"),
        ("./scripts/test.sh", "test"),
        ("npm run lint:fix", "format"),
        ("ruff format .", "format"),
        ("ruff check .", "lint"),
        ("cargo clippy", "lint"),
        ("pnpm type-check", "types"),
        ("make", "build"),
        ("make docs", ""),
        ("pytest --version", ""),
        ("git status", ""),
    ],
)
def test_purposes(line, purpose):
    assert commands.purpose(line.split()) == purpose


@pytest.mark.parametrize(
    "line",
    [
        "make test deploy",
        "npm run build:publish",
        "npx jest",
        "make clean build",
        "go test $(curl x)",
    ],
)
def test_nothing_unsafe_is_recommended(box, line):
    work(box, line, ("make up", "make: no rule to go by"), "make up --force rm")
    assert card(box) == []


def test_a_line_needs_several_sessions_and_is_briefed_and_recalled(box):
    work(box, "uv run pytest | tail", sessions=2)
    assert card(box) == []
    work(box, "uv run pytest", sessions=1)
    (note,) = box.json("notes")["records"]
    assert (note["content"], note["sessions"]) == ("To run the tests: `uv run pytest`", 3)
    assert "- test: `uv run pytest`" in box.session().start()
    assert box.json("recall", "how do I run the tests")["hits"][0]["text"] == note["content"]
    box.configure(context={"card": False})
    assert "pytest" not in box.session().start()


def test_a_trap_is_mended_by_another_command_and_not_by_an_edit(box):
    work(box, ("make lint", "error: line is too long"), "edit", "make lint -j2")
    work(box, ("tox -e py", TRAP), "tox -e py311")
    traps = [line for line in card(box) if "fails" in line]
    assert traps == ['`tox -e py` fails with "no such environment here"; use `tox -e py311`']
    work(box, "tox -e py", sessions=2)
    assert not any("fails" in line for line in card(box))


@pytest.mark.parametrize("later", [["pnpm test"], [("npm test", "Missing script: test")]])
def test_a_line_goes_when_it_stops_being_true(box, later):
    work(box, "npm test")
    assert card(box) == ["To run the tests: `npm test`"]
    work(box, *later, sessions=4)
    assert "To run the tests: `npm test`" not in card(box)


def test_the_card_is_small_and_leaves_out_the_repositorys_own_instructions(box):
    flags = "--some-long-option=with-a-long-value --another-long-option"
    work(
        box,
        *(
            f"{runner} {task} {flags}"
            for runner in ("just", "make")
            for task in ("test", "lint", "fmt", "build")
        ),
    )
    card(box)
    told = "## What" + box.session().start().partition("## What")[2].partition("\n\n")[0]
    assert 400 < len(told.encode()) <= 600
    (box.project / "AGENTS.md").write_text(f"Run `just test {flags}`, or make test {flags}.")
    assert "- test:" not in box.session().start()


def test_a_forgotten_line_stays_away_and_a_forgotten_command_leaves_the_card(box):
    last = work(box, "make test", "make lint SUITE=zanzibar")
    ids = {note["content"][-6:]: note["id"] for note in box.json("notes")["records"]}
    box.cli("forget", ids[" test`"])
    work(box, "make test")
    assert card(box) == ["To run the linter, or lint: `make lint SUITE=zanzibar`"]
    box.cli("forget", "--session", last.id, "--yes")
    assert box.sql("SELECT 1 FROM records WHERE kind = 'card'") == card(box) == []


def test_the_card_is_not_exported_but_worked_out_again(box):
    work(box, "make test")
    assert card(box)
    header, *rows = map(json.loads, box.cli("export", "-").stdout.splitlines())
    assert header["records"] == sum(row["type"] == "observation" for row in rows) == 6


@pytest.mark.real
def test_the_worker_makes_the_card(box):
    box.configure(embedding={"autoStart": True, "provider": "none"})
    try:
        work(box, "make test")
        eventually(lambda: "- test: `make test`" in box.session().start())
    finally:
        box.cli("stop")
