"""Events from a careless adapter."""

import pytest

from cavemem.base import clock
from support.plugins import add_plugin

ADAPTER = """
import pathlib, time
from cavemem.plugin import Ide, Transcript, hookimpl
from cavemem.plugin.events import ContextRules, Event, ToolCall

CONTEXT = ContextRules()
GOOD = Event("prompt", "s", {cwd!r}, text="a good event", ts=time.time_ns() // 10**6)

def decode(name, payload, env):
    return [{event}, GOOD]

def encode(name, context):
    return ""

@hookimpl
def cavemem_ide():
    return Ide("careless", "Careless", 1, lambda target: target.home / ".careless", events=__name__)

@hookimpl
def cavemem_transcripts():
    yield Transcript("past", 1, lambda: decode("", {{}}, {{}}))
"""


def careless(box, event):
    return add_plugin(box, "careless", ADAPTER.format(cwd=str(box.project), event=event))


@pytest.mark.parametrize(
    "ts", ["time.time_ns() // 1000", "time.time_ns() * 1000", "-5", "GOOD.ts * 3"]
)
def test_a_live_event_with_an_impossible_time_happened_now(box, ts):
    began = clock.now()
    careless(box, f"GOOD._replace(text='oddly timed', ts={ts})").hook("careless", "any", {})
    ((stored,),) = box.sql("SELECT ts FROM records WHERE text = 'oddly timed'")
    assert began <= stored <= clock.now()
    assert "oddly timed" in box.cli("export", "-").stdout
    assert "a good event" in box.session().prompt("continue")
    box.cli("status")


def test_a_past_event_in_microseconds_is_refused(box):
    box = careless(box, "GOOD._replace(text='oddly timed', ts=time.time_ns() // 1000)")
    assert box.json("import", "--history")["skipped"] == 1
    assert box.texts() == ["a good event"]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("{'kind': 'prompt'}", "dict, not Event"),
        ("GOOD._replace(kind='musing')", "'musing' is unknown"),
        ("GOOD._replace(text=['a'])", "text is of type list"),
        ("GOOD._replace(ts='noon')", "ts is not a number"),
        ("GOOD._replace(tool={'name': 'sh'})", "not ToolCall"),
    ],
)
def test_an_invalid_event_is_named_and_costs_no_other(box, event, cause):
    careless(box, event).hook("careless", "any", {})
    assert cause in box.log()
    assert box.texts() == ["a good event"]


def test_what_is_plainly_meant_is_taken(box):
    call = "ToolCall('fetch', 'browse', {'to': pathlib.Path('a')}, None, 'fine', '0')"
    event = f"Event('tool', 7, pathlib.Path(GOOD.cwd), None, None, {call}, id=12, ts=GOOD.ts - 0.5)"
    careless(box, event).hook("careless", "any", {})
    assert box.texts() == ['fetch to: "a"', "a good event"]
    assert box.log() == ""
