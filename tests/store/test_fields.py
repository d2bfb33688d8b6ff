import json

from hypothesis import given
from hypothesis import strategies as st

from cavemem.base.settings import Settings
from cavemem.privacy.gate import Gate
from cavemem.store import fields
from cavemem.store.model import Details, Draft
from cavemem.store.steps import (
    Call,
    Command,
    Decision,
    Edit,
    Plan,
    PlanItem,
    Proposal,
    Read,
    Search,
)
from support import fakes

words = st.text(max_size=5)
paths = st.lists(words, max_size=2).map(tuple)
items = st.builds(
    PlanItem, words, st.sampled_from(["pending", "in_progress", "completed", "cancelled"]), words
)
steps = st.one_of(
    st.none(),
    st.builds(Command, words, words, words),
    st.builds(Edit, paths, st.booleans()),
    st.builds(Read, paths),
    st.builds(Search, words),
    st.builds(Plan, st.lists(items, max_size=3).map(tuple), st.booleans()),
    st.builds(Proposal, words),
    st.builds(Decision, st.lists(st.tuples(words, words), max_size=2).map(tuple)),
)
outcomes = st.sampled_from(["ok", "failed", "declined", "unknown"])
calls = st.builds(
    Call,
    words,
    steps,
    outcomes,
    st.none() | st.integers(0, 9),
    st.none() | st.integers(1, 9),
    st.booleans(),
)
keys = st.sampled_from(
    "tool action outcome files hashes items parts by derived output_at history mine".split()
)
values = st.sampled_from(
    ["shell", "edit", "ok", "x", 7, True, ["a"], [["a", "b"]], [1], {"a": "b"}, {"a": 1}]
)


@given(calls)
def test_a_call_comes_back_from_json_as_it_was(call):
    found = fields.decode(json.loads(fields.pack(fields.encode(Details(call))))).call
    assert (found, type(found.step)) == (call, type(call.step))


@given(st.dictionaries(keys, values))
def test_fields_of_any_shape_are_kept(given):
    assert fields.encode(fields.decode(given)) == given


def test_the_output_is_still_found_after_redaction_has_changed_the_input():
    head = f"$ deploy {fakes.github_token()}\n"
    call = Call("Bash", Command("deploy"), "ok", output_at=len(head))
    draft = Draft("tool_call", "tool", 1, head + "deployed", Details(call))
    cleared = fields.clear(draft, Gate(Settings("/nonexistent")))
    assert cleared.text[cleared.details.call.output_at :] == "deployed"
