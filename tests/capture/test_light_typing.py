"""Adapters are given these classes as named tuples, so they must behave as real ones."""

import copy
import inspect
import pickle
import runpy
import typing
from unittest import mock

import pytest

from cavemem.base import light_typing

with mock.patch.dict("sys.modules", {"cavemem.capture.entry": None}):  # as in a hook
    LightTuple = runpy.run_path(light_typing.__file__)["NamedTuple"]
assert LightTuple is not typing.NamedTuple


class Light(LightTuple):
    name: str
    size: int = 1
    unit: str = "kB"


class Real(typing.NamedTuple):
    name: str
    size: int = 1
    unit: str = "kB"


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: kind("a"),
        lambda kind: kind(unit="MB", name="a"),
        lambda kind: kind("a", 2, "MB").unit,
        lambda kind: kind._make(iter(["a", 2, "MB"])),
        lambda kind: kind("a")._replace(size=0),
        lambda kind: kind("a")._asdict(),
        lambda kind: (kind._fields, kind._field_defaults, kind.__match_args__),
        lambda kind: hash(kind("a")),
        lambda kind: repr(kind("a")).removeprefix(kind.__name__),
        lambda kind: pickle.loads(pickle.dumps(kind("a", 2))).size,
        lambda kind: copy.deepcopy(kind("a", 2)),
        lambda kind: [(p.name, p.default) for p in inspect.signature(kind).parameters.values()],
        lambda kind: typing.get_type_hints(kind),
    ],
)
def test_it_gives_what_a_real_named_tuple_gives(use):
    assert use(Light) == use(Real)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Light(),
        lambda: Light("a", 1, "kB", "more"),
        lambda: Light("a", name="twice"),
        lambda: Light("a", colour="red"),
        lambda: Light("a")._replace(colour="red"),
        lambda: setattr(Light("a"), "size", 2),
        lambda: setattr(Light("a"), "colour", "red"),
    ],
)
def test_it_refuses_what_a_real_one_refuses(misuse):
    with pytest.raises((TypeError, AttributeError)):
        misuse()
