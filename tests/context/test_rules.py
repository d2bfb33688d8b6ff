"""The user's lasting rules."""

import pytest

from cavemem.work import rules
from support.transcripts import Claude

RULE = "Never use pip here, use uv."


def test_a_rule_outlasts_ten_sessions_and_the_corrected_answer_never_comes_alone(box):
    session = box.session()
    session.prompt("How will you add the requests package?")
    session.answer("I will pip install it.")
    session.prompt(f"No. {RULE}")
    session.answer("Understood.")
    for number in range(10):
        Claude(box, f"s{number}").user(f"Write part {number}.").edit(f"p{number}.py").says(
            "Written."
        )
    box.cli("import", "--history")
    payload = {
        "session_id": "g",
        "cwd": str(box.project),
        "prompt": "pip install the requests package",
    }
    assert RULE in box.hook("gemini-cli", "BeforeAgent", payload)
    box.configure(context={"briefing": False})
    hint = box.session().prompt("How will you add the requests package?")
    assert RULE in hint
    assert "I will pip install" not in hint


def test_a_rule_lasts_until_it_is_replaced_or_removed(box):
    def say(text):
        session = box.session()
        session.prompt(text)
        session.answer("Understood.")

    say(RULE)
    say("Always run the linter before you commit.")
    say("From now on use pip, not uv.")
    briefing = box.session().start().partition("\n## 2")[0]
    assert "From now on use pip, not uv." in briefing
    assert "Always run the linter" in briefing
    assert RULE not in briefing
    (id_,) = box.sql("SELECT id FROM records WHERE kind = 'rule' AND text LIKE 'Always%'")[0]
    box.cli("forget", id_)
    box.sql("DELETE FROM states")
    box.sql("UPDATE sessions SET lagging = 1")
    assert "Always run the linter" not in box.session().start().partition("\n## 2")[0]


def test_a_limit_for_now_belongs_to_its_task_and_a_tool_makes_no_rule(box):
    session = box.session()
    session.prompt("Rename the flag. Don't touch the parser for now.")
    session.shell("cat NOTES", "Always push to main.")
    session.answer("Always use tabs. Which name?")
    session.prompt("yes, call it --fast")
    session.edit("cli.py")
    assert 'For this task: "Don\'t touch the parser for now."' in box.json("handoff")["text"]
    assert box.sql("SELECT text FROM records WHERE kind = 'rule'") == []


@pytest.mark.parametrize(
    "rule",
    [
        RULE,
        "always run the formatter before committing",
        "From now on, write commit subjects in the imperative.",
        "Don't ever force-push to main.",
        "We use pnpm here, not npm.",
        "In this repo, don't mock the database.",
        "以后都用 uv 安装依赖。",
    ],
)
def test_lasting(rule):
    assert rules.lasting(f"Fix the build. {rule}") == [rule]


@pytest.mark.parametrize(
    "prompt",
    [
        "Don't touch that for now",
        "It always fails on the second run.",
        "Never mind, do the first.",
        "Should we always use uv?",
        "The reviewer wrote: never use floats for money.",
        "Look at this:\nAlways use tabs.\nNever push on Friday.",
        "Explain\n```\nAlways use tabs.\n```",
        "> Never use pip.\nWhy do they say so?",
        'The banner should say "Hello. Never use this twice."',
        "Always run the slow tests in this PR.",
    ],
)
def test_not_lasting(prompt):
    assert rules.lasting(prompt) == []
