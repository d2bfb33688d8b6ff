"""The examples in the README and the docs run as they are written."""

import re
import shlex
import sys

import pytest

from docs import pages
from support.sandbox import REPOSITORY
from support.terminal import seen
from support.work import fix_rounding

PAGES = pages.today()
# These wait for a person, a server or another machine. Their own tests run them.
NEEDS_MORE = ("team", "viewer", "continue", "distill", "export", "import")
# The page on adapters has a test of its own, which first writes the adapter.
SCRIPTS = [
    pytest.param(script, id=f"{name}-{number}")
    for name, text in PAGES.items()
    for number, script in enumerate(pages.blocks(text, "sh"))
    if "adapter" not in name
    and any(args[:1] and args[0] not in NEEDS_MORE for args in pages.commands_in(script))
]


@pytest.fixture
def shop(box):
    box.write(".claude/settings.json", {})
    box.write(".codex/config.toml", "")
    session = box.session("4f2a9c1e-7b3d-4e58-9a60-1c2d3e4f5a6b")
    fix_rounding(session)
    session.end()
    return box


@pytest.mark.parametrize("script", SCRIPTS)
def test_shell_examples(shop, script):
    for args in pages.commands_in(script):
        if not args or args[0] not in NEEDS_MORE:
            assert shop.cli(*args, stdin="y\n").stdout


def test_the_first_day_prints_what_the_guide_shows(shop):
    steps = pages.blocks(PAGES["docs/first-day.md"], "console")
    assert len(steps) == 5
    for step in steps:
        typed, _, shown = step.partition("\n")
        printed = seen(shop, *shlex.split(typed)[2:], columns=100)
        assert re.fullmatch(re.escape(shown).replace("…\\\n", "(?:.*\n)*"), printed), printed


def test_the_python_example(box):
    (code,) = pages.blocks(
        pages.section(PAGES["docs/reference.md"], "Python and JavaScript"), "python"
    )
    assert box.run([sys.executable, "-c", code]).stdout == "Deploys go through the canary stage.\n"
    assert box.texts() == ["queue: Postgres\nRationale: one less service"]


def test_the_example_of_an_export(box):
    (lines,) = pages.blocks(PAGES["docs/data.md"], "json")
    box.cli("import", "-", "--strict", stdin=lines)
    assert box.texts() == ["fix the login test"]


@pytest.mark.parametrize("name", [*PAGES, "CHANGELOG.md", "CONTRIBUTING.md"])
def test_links_lead_somewhere(name):
    page = REPOSITORY / name
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
