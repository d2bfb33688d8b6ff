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


def test_an_earlier_question_brings_its_answer(box):
    earlier = box.quick_session()
    earlier.prompt(ASK)
    earlier.answer("At two in the morning.")
    assert f'Asked "{ASK}". Answered "At two in the morning." (#1)' in box.session().prompt(ASK)


def task(box, request, path, answer, session=None):
    session = session or box.quick_session()
    session.prompt(request)
    session.shell("make", "the export of wombats to a spreadsheet is slow")
    session.edit(path)
    session.answer(answer)
    return session


def test_a_prompt_brings_the_one_task_of_a_session_that_it_is_about(box):
    session = task(box, "Round the invoice totals half up", "invoice.py", "Totals now use Decimal.")
    session.prompt("commit it")
    session.answer("Committed.")
    task(box, "Add a dark theme to the settings page", "theme.css", "The theme is in.", session)
    told = box.session().prompt("Credit notes have the same rounding problem as invoice totals")
    (line,) = [line for line in told.split("\n") if line.startswith("- ")]
    assert line.endswith(
        'Asked "Round the invoice totals half up". Changed invoice.py. Answered "Totals now use Decimal." (#1)'
    )
    for unrelated in (
        "Why is the export of wombats to a spreadsheet slow?",
        "Add a page for the logs",
    ):
        assert box.quick_session().prompt(unrelated) == ""
    assert session.prompt("Round the invoice totals of the old orders half up") == ""
    box.configure(context={"relatedTasks": False})
    assert box.quick_session().prompt("Round the invoice totals half up") == ""


def test_a_request_is_told_with_its_own_files_and_answer_not_with_a_follow_ups(box):
    session = task(box, "Round the invoice totals half up", "invoice.py", "Totals now use Decimal.")
    task(box, "Also make the header sticky on small screens", "header.css", "It sticks.", session)
    told = box.quick_session().prompt("Round the totals of credit notes like invoice totals")
    assert 'half up". Changed invoice.py. Answered "Totals now use Decimal."' in told


def test_a_task_that_another_session_finished_is_told_as_it_ended(box):
    cut = box.quick_session()
    cut.prompt("Round the invoice totals half up")
    cut.edit("invoice.py")
    cut.end()
    heir = box.quick_session()
    heir.prompt("continue")
    heir.answer("Finished with Decimal.")
    told = box.quick_session().prompt("Round the totals of credit notes like invoice totals")
    assert told.count("\n- ") == 1
    assert 'Changed invoice.py. Answered "Finished with Decimal."' in told


def test_at_most_two_tasks_and_a_forgotten_one_is_not_among_them(box):
    for region in ("Norway", "Peru", "Japan"):
        task(box, f"Round invoice totals for {region}", "invoice.py", "Done with invoice.py.")
    again = "Round the totals in invoice.py for Chile"
    assert box.quick_session().prompt(again).count("\n- ") == 2
    box.cli("forget", "--matching", "Round invoice", "--yes")
    assert box.quick_session().prompt(again) == ""


@pytest.mark.parametrize("is_answered", [False, True])
def test_an_answer_never_comes_without_the_correction_that_followed_it(box, is_answered):
    session = task(box, "Cache the exchange rates somewhere", "rates.py", "They are in Redis now.")
    session.prompt("No, we don't run Redis. Use the database.")
    if is_answered:
        session.answer("They are in a table now.")
    session.end()
    told = box.session().prompt("Where do we cache the exchange rates?")
    assert "The user then said \"No, we don't run Redis." in told
    assert "in Redis now" not in told
    assert ("in a table now" in told) == is_answered


def test_an_answer_is_not_paired_with_a_later_request_to_commit(box):
    session = task(box, "Cache the exchange rates somewhere", "rates.py", "They are in Redis now.")
    session.prompt("commit this and then push it to the branch")
    session.shell("git commit -am Rates && git push", "[main b220ccc] Rates")
    session.answer("Pushed.")
    told = box.session().prompt("Where do we cache the exchange rates?")
    assert "in Redis now" in told and "then said" not in told


def test_a_file_brings_the_notes_that_name_it_once(box):
    box.remember("Never format api/schema.py by hand; it is generated.")
    box.remember("Amounts are in cents.", "--type", "decision", "--file", "billing")
    box.remember("Old advice on schema.py", "--topic", "schema")
    box.remember("Nothing more to say", "--topic", "schema")
    session = box.session()
    session.start()

    def read(path):
        return session.tool("Read", {"file_path": str(box.project / path)})

    assert read("web/schema.py") == read("api/my_schema.py") == read("billing_old/a.py") == ""
    told = read("api/schema.py")
    assert "it is generated" in told and "Old advice" not in told
    assert read("api/schema.py") == session.edit("api/schema.py") == ""
    assert "in cents" in session.edit("billing/tax.py")
    session.start("compact")
    assert "it is generated" in session.shell("cd api && sed -n 1,80p schema.py", "x")
    box.configure(context={"fileNotes": False, "overlap": False})
    assert box.session().edit("api/schema.py") == ""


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


@pytest.mark.parametrize("rerun", ["pytest -q", "source .venv/bin/activate && pytest -q"])
def test_a_missing_command_is_not_fixed_by_unrelated_edits(box, rerun):
    error = "bash: pytest: command not found"
    earlier = box.quick_session()
    earlier.shell("pytest -q", error, code=127)
    for path in ("a.py", "b.py", "c.py"):
        earlier.edit(path)
    if rerun == "pytest -q":
        earlier.shell("source .venv/bin/activate")
    earlier.shell(rerun, "4 passed")
    told = box.quick_session().shell("pytest -q", error, code=127)
    assert "source .venv/bin/activate" in told
    assert "Edit" not in told


ERROR = "tax.py:3: NameError: name 'vat_rate' is not defined"


def fixed(box, *paths):
    earlier = box.quick_session()
    earlier.shell("pytest", ERROR, code=1)
    for path in paths:
        earlier.edit(
            path, "unchanged = 1\n" * 60 + "old", "unchanged = 1\n" * 60 + f"new in {path}"
        )
    earlier.shell("pytest", "4 passed")
    return earlier


def test_only_the_edit_that_the_error_names_is_told_and_by_its_new_text(box):
    fixed(box, "README.md", "tax.py", "logo.svg")
    told = box.quick_session().shell("pytest", ERROR, code=1)
    assert "- Edit tax.py, now: new in tax.py (#3)" in told
    assert told.count("Edit") == 1


def test_among_edits_that_nothing_ties_to_the_error_none_is_guessed(box):
    fixed(box, "a.py", "b.py", "c.py")
    assert box.quick_session().shell("pytest", ERROR, code=1) == ""


def test_a_fix_that_the_user_overruled_is_not_offered(box):
    earlier = fixed(box, "tax.py")
    earlier.answer("Fixed.")
    earlier.prompt("No, don't hard-code the rate. Revert that.")
    assert box.quick_session().shell("pytest", ERROR, code=1) == ""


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
