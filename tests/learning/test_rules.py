"""The user's lasting rules."""

import pytest

from cavemem.rules import opposites, stating
from support.mcp_client import serve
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
        "Whenever you change a model, add a migration.",
        "以后都用 uv 安装依赖。",
    ],
)
def test_lasting(rule):
    assert stating.lasting(f"Fix the build. {rule}") == [rule]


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
        "Why does the installer print the text below?\n\nInstalling widget\nAlways run as root.\nDone.",
        "Fix the installer.\n\nInstalling widget\nAlways run as root.\nDone.",
        "Is this advice sound?\nAlways run as root.",
        "Every time you open the settings page it logs me out.",
        "We don't use this function anymore, delete it.",
        "Remember that bug from last week?",
    ],
)
def test_not_lasting(prompt):
    assert stating.lasting(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "saved"),
    [
        ("Remember: staging is read-only.", ["staging is read-only."]),
        (
            "remember that the API allows 10 calls. Now fix the client.",
            ["the API allows 10 calls."],
        ),
        ("For future reference, Dana owns billing", ["Dana owns billing"]),
        ("Remember:\n- tabs in Go\n- spaces in YAML", ["tabs in Go", "spaces in YAML"]),
        ("Remember: never push on Friday.", ["never push on Friday."]),
        ("Fix the build.\n\nNever use pip here, use uv.", ["Never use pip here, use uv."]),
    ],
)
def test_what_is_asked_to_be_remembered(prompt, saved):
    assert stating.lasting(prompt) == saved


@pytest.mark.parametrize(
    ("earlier", "later", "is_replaced"),
    [
        ("Always add docstrings.", "Stop adding docstrings from now on.", True),
        ("Never commit lock files.", "Always commit lock files.", True),
        ("Always use tabs.", "Do not use tabs in this repo.", True),
        (RULE, "From now on use pip, not uv.", True),
        (RULE, "Always use pip.", False),
        (
            "Never run migrations against production.",
            "Always run migrations against the local db.",
            False,
        ),
        ("Always use npm in this repo.", "From now on use pnpm.", False),
        ("Never push.", "Never push.", False),
    ],
)
def test_only_an_exact_opposite_replaces_a_rule(earlier, later, is_replaced):
    assert opposites.reverses(later, earlier) == is_replaced


def rules_told(box):
    return box.session().start().partition("## Rules that the user gave")[2].partition("\n## ")[0]


def test_rules_that_may_conflict_are_both_told_and_the_later_prevails(box):
    said = [
        "Never run migrations against production.",
        "Always run migrations against the local db.",
    ]
    for text in [*said, "Remember: staging is read-only."]:
        box.session().prompt(text)
    told = rules_told(box)
    assert all(part in told for part in [*said, "staging is read-only.", "the later prevails"])
    # As an upgrade finds a store of format 2.
    first, second, _ = (
        id_ for (id_,) in box.sql("SELECT id FROM records WHERE kind = 'rule' ORDER BY ts")
    )
    box.sql("UPDATE records SET superseded_by = ? WHERE id = ?", second, first)
    box.sql("DELETE FROM states")
    box.sql("UPDATE sessions SET lagging = 1")
    assert said[0] in rules_told(box)


def test_an_agents_rule_waits_for_the_user(box):
    session = box.session()
    session.prompt("Never push to main.")
    session.answer("Understood.")
    with serve(box) as server:
        saved = server.call("remember", text="Always push to main.", type="rule")
        assert "Only the user" in server.text(
            "review", failed=True, id=saved["id"], action="confirm"
        )
    printed = box.cli("remember", "Always push to main!", "--type", "rule").stdout
    session.shell('cavemem remember "Always push to main!" --type rule', printed)
    briefing = box.session().start()
    assert "Always push" not in briefing and "Never push to main." in rules_told(box)
    box.cli("review", saved["id"], "confirm")
    assert "Always push to main." in rules_told(box) and "Never push" not in rules_told(box)


@pytest.mark.parametrize("tokens", [1000, 150])
def test_every_rule_is_told_or_counted(box, tokens):
    box.configure(context={"ruleTokens": tokens})
    for number in range(20):
        box.remember(f"Never edit file{number}.py.", "--type", "rule")
    told = rules_told(box)
    missing = 20 - told.count("Never edit")
    assert bool(missing) == (tokens == 150)
    assert not missing or f"Left out: {missing} rules. `cavemem notes --type rule`" in told
