"""What arrives unasked: notes with a prompt, and the fix with a repeated error."""

import pytest

from cavemem.context.tokens import estimate
from cavemem.ingest.error_signature import signature
from support import stores

NOTE = "The staging database is reseeded every night."
ASK = "when is the staging database reseeded?"


@pytest.mark.parametrize("fillers", [1, 5000])
def test_a_prompt_brings_what_matches_and_nothing_else(box, fillers):
    stores.fill(
        box, [f"thanks, the staging build {n} is done" for n in range(fillers)], kind="answer"
    )
    box.remember(NOTE)
    box.repository("other").remember("Invoices are rounded half up.")
    for silent in (
        "thanks",
        "ok go ahead",
        "how are invoices rounded?",
        "which database driver do we use?",
    ):
        assert box.session().prompt(silent) == ""
    long = f"I have a few things to sort out before lunch today. {ASK} Then tidy up imports."
    assert NOTE in box.session().prompt(long)
    box.configure(context={"promptRecall": False})
    assert box.session().prompt(ASK) == ""


def test_a_note_comes_once_until_compaction_and_size_wins_no_place(box):
    words = ["staging", "database", "reseeded"]
    box.remember("".join(f"{word} {'filler ' * 400}" for word in words * 5))
    box.remember(NOTE)
    box.configure(context={"briefing": False})
    session = box.session()
    told = [session.prompt(f"{ASK} {'?' * n}") for n in range(10)]
    assert NOTE in told[0]
    assert "filler" not in told[0]
    assert told[1:] == [""] * 9
    session.start("compact")
    assert NOTE in session.prompt(ASK)


def test_at_most_three_short_hits_and_none_that_the_briefing_gave(box):
    for n in range(6):
        box.remember(f"Staging database reseeded, part {n}: " + f"detail{n} " * 50)
    text = box.session().prompt(ASK)
    assert text.count("\n- ") == 3
    assert estimate(text) <= 300
    briefed = box.repository("small")
    briefed.remember(NOTE)
    session = briefed.session()
    assert NOTE in session.start()
    assert session.prompt(ASK) == ""


def test_an_earlier_prompt_brings_its_answer(box):
    earlier = box.session()
    earlier.prompt(ASK)
    earlier.answer("At two in the morning.")
    assert f'to "{ASK}": At two in the morning. (#2)' in box.session().prompt(ASK)


def failure(pid=4121, clock="10:02:11", line=88, tmp="a1", module="yaml"):
    return (
        f"2026-03-14 {clock} worker[{pid}] starting\n"
        f'  File "/tmp/pytest-{tmp}/app.py", line {line}, in load\n'
        f"app.py:{line}: ModuleNotFoundError: No module named '{module}' (pid {pid}, /tmp/{tmp}/x)\n"
        f"1 failed, {line} passed in 0.{line}s"
    )


def test_a_repeated_error_brings_what_fixed_it(box):
    earlier = box.session()
    assert earlier.shell("pytest -q", failure(), code=1) == ""
    earlier.shell("cat app.py", "import yaml")
    earlier.shell("pip install yaml", "ERROR: not found", code=1)
    earlier.shell("pip install pyyaml", "ok")
    earlier.edit("requirements.txt", "click", "click\npyyaml")
    earlier.shell("cd . && pytest -q | tail", "4 passed")
    session = box.session()
    assert session.shell("pytest -q", failure(module="toml"), code=1) == ""
    told = session.shell("pytest -q", failure(77, "23:59:01", 102, "zz9"), code=1)
    assert "`pip install pyyaml` (#4)\n- Edit requirements.txt" in told
    assert "cat app.py" not in told
    assert "install yaml" not in told
    assert session.shell("pytest -q", failure(), code=1) == ""
    assert box.repository("other").session().shell("pytest -q", failure(), code=1) == ""
    box.configure(context={"errorFixes": False})
    assert box.session().shell("pytest -q", failure(), code=1) == ""


def test_an_error_that_was_never_fixed_brings_nothing(box):
    earlier = box.session()
    earlier.shell("make", "error: no rule", code=2)
    earlier.edit("Makefile")
    earlier.shell("make", "error: no rule", code=2)
    assert box.session().shell("make", "error: no rule", code=2) == ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Error: expected 200, got 404", "Error: expected 200, got 500"),
        ("error TS2345: bad argument", "error TS2322: bad argument"),
        ("connection refused on port 5432", "connection refused on port 6379"),
        ("error: build failed\n  missing libfoo", "error: build failed\n  missing libbar"),
    ],
)
def test_different_errors_differ(one, other):
    assert signature(one, "/app", True) != signature(other, "/app", True)
