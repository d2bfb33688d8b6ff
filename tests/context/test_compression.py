import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cavemem.search import terse
from support.mcp_client import serve

WORDY = "Basically, we moved the parser in order to fix the crash, and the tests are green. " * 8
KEPT = [
    "It is not just the cache.",
    "It might be a race.",
    "Use A rather than B.",
    "Run ls -a now.",
    "def f(a, b):",
    "    return the value if a else an",
    "Only a few rows failed, and it isn't actually slower than before.",
    'It says "please enter a value" or `rm the file`.',
    "```\nPlease keep the code.\n```",
    "See https://example.com/a/the?x=1, /srv/the/a.py, the_name and 3.50.",
    "git commit -m fix the bug",
]
ESSENTIALS = [
    "not just",
    "might be",
    "A rather than B",
    "ls -a",
    "a few",
    "isn't actually slower than",
]


@pytest.mark.parametrize("level", terse.LEVELS)
def test_meaning_and_code_stay(level):
    text = "\n".join(KEPT)
    short = terse.prose(text, level)
    assert all(phrase in short for phrase in ESSENTIALS)
    assert all(line in short for line in KEPT[3:6] + KEPT[7:])


def test_each_level_is_shorter_than_the_last():
    assert [terse.prose(WORDY, level).partition(". ")[0] for level in terse.LEVELS] == [
        "we moved the parser to fix the crash, and the tests are green",
        "we moved parser to fix crash, and tests are green",
        "we moved parser to fix crash, and tests green",
    ]


WORDS = "The the a an is not never might probably just than more please actually `a b` x_y 1.5 /a/the -a . \n"


@given(
    st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join),
    st.sampled_from(terse.LEVELS),
)
def test_only_filler_is_ever_lost(text, level):
    def substance(text):
        return re.sub(r"(?i)(?<!\S)(the|an?|is|please|actually) ", "", text).split()

    assert substance(terse.prose(text, level)) == substance(text)


def test_the_command(box):
    done = box.cli("compress", box.write("notes.md", WORDY), "--intensity", "ultra")
    assert done.stdout == terse.prose(WORDY, "ultra")
    assert "% saved" in done.stderr
    assert box.cli("compress", box.write("notes.py", WORDY)).stdout == WORDY
    assert "not text" in box.cli("compress", box.write("a.bin", b"\0\1"), status=1).stderr


def test_long_output_shrinks_to_what_was_asked_and_its_errors(box):
    lines = [f"compiling module number {n} of the project" for n in range(150)]
    lines[40], lines[90] = "  linking against libquokka 2.1", "error: undefined symbol wombat"
    box.session().shell("make", "\n".join(lines))
    (hit,) = box.recall("linking libquokka")
    stored = box.json("recover", hit["recovery_handle"])["text"]
    assert hit["text"].split("\n") == ["$ make", "…", lines[40], "…", lines[90], "…", lines[-1]]
    assert stored.endswith("\n".join(lines))
    with serve(box) as server:
        assert server.call("get_observations", ids=[1])["records"][0]["content"] == stored
        short = server.call("get_observations", ids=[1], expand=False)["records"][0]["content"]
    assert lines[90] in short
    assert len(short) < len(stored) / 4


def test_the_settings_govern_hits(box):
    box.remember(WORDY.strip())
    for compression, in_hits in [
        ({}, "we moved parser to fix crash, and tests are green"),
        ({"intensity": "lite"}, "we moved the parser to fix"),
        ({"intensity": "ultra"}, "and tests green"),
        ({"expandForModel": True}, "Basically, we moved the parser in order to"),
    ]:
        box.configure(compression=compression)
        assert in_hits in box.recall("parser crash")[0]["text"]
