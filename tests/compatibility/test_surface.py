"""What a release offered is still offered, and the check of that can fail."""

import hashlib
from pathlib import Path

import click
import pytest

from compatibility import replies
from compatibility.surface import (
    Fact,
    argument_facts,
    breaks,
    command_facts,
    signature_facts,
    surface,
)

SURFACES = Path(__file__).with_name("surfaces")
# A failure is fixed in the product, never in these files.
FROZEN = {"2aa7d19.txt": "b01630b35a0d3395"}


def test_the_frozen_surfaces_are_unchanged():
    found = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in SURFACES.iterdir()
    }
    assert found == FROZEN


def test_today_accepts_every_released_surface(box):
    today = set(surface(box))
    for name in FROZEN:
        released = map(Fact.parse, (SURFACES / name).read_text().splitlines())
        assert breaks(released, today) == []


@pytest.mark.parametrize(
    ("today", "accepted"),
    [
        (lambda text, limit=5, more=None: 0, True),
        (lambda text="", limit=5: 0, True),
        (lambda text, more=None, limit=5: 0, False),
        (lambda text, *, limit=5: 0, False),
        (lambda text, limit=6: 0, False),
        (lambda text, limit: 0, False),
        (lambda query, limit=5: 0, False),
        (lambda text, limit=5, *, more: 0, False),
    ],
)
def test_a_changed_signature(today, accepted):
    released = signature_facts("f", lambda text, limit=5: 0)
    assert (breaks(released, signature_facts("f", today)) == []) == accepted


def command(*parameters):
    return command_facts(click.Command("c", params=list(parameters)), "c")


def scope(*choices):
    return click.Option(["--scope"], type=click.Choice(choices) if choices else str)


@pytest.mark.parametrize(
    ("today", "accepted"),
    [
        ([click.Argument(["renamed"]), scope("user", "project", "team")], True),
        ([click.Argument(["file"], required=False), scope(), click.Option(["--new"])], True),
        ([click.Argument(["file"]), scope("user")], False),
        ([click.Argument(["file"])], False),
        ([scope("user", "project")], False),
        ([click.Argument(["file"]), click.Argument(["more"]), scope("user", "project")], False),
        ([click.Argument(["file"], type=click.Choice(["a"])), scope("user", "project")], False),
    ],
)
def test_a_changed_command(today, accepted):
    released = command(click.Argument(["file"]), scope("user", "project"))
    assert (breaks(released, command(*today)) == []) == accepted


def test_a_tool_may_gain_only_optional_arguments():
    released = {"properties": {"query": {"type": "string"}}}
    gained = {"properties": released["properties"] | {"file": {"type": "string"}}}
    assert not breaks(argument_facts("t", released), argument_facts("t", gained))
    assert breaks(
        argument_facts("t", released), argument_facts("t", gained | {"required": ["file"]})
    )


def test_a_reply_may_gain_fields_but_not_lose_or_change_them():
    def facts(reply):
        return [Fact("r", path) for path in replies.shape(reply)]

    released = facts({"hits": [{"id": 1}]})
    assert not breaks(released, facts({"hits": [{"id": 2, "title": ""}], "note": ""}))
    assert breaks(released, facts({"hits": [{"id": "mem_1"}]}))
    assert breaks(released, facts({"results": [{"id": 1}]}))
