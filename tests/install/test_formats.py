"""On generated configs: an independent parser reads the old content plus ours, install only adds
bytes, and uninstall gives back the bytes, also around a later edit."""

import copy
import json
import sys
import tempfile
import types
from pathlib import Path

import json5
import pytest
import tomlkit
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cavemem.install.data import pruned
from cavemem.install.document import ConfigError, Document
from cavemem.install.formats import jsonc
from cavemem.install.formats.base import ParseError
from cavemem.plugin import (
    Approval,
    Default,
    Hook,
    Ide,
    Json,
    ListItem,
    Server,
    Toml,
    Yaml,
    hookimpl,
)
from cavemem.testing import Bench

FILES = {"json": Json, "toml": Toml, "yaml": Yaml}
PARSERS = {
    "json": json5.loads,
    "toml": lambda text: tomlkit.parse(text).unwrap(),
    "yaml": yaml.safe_load,
}
SERVER = {"command": '/opt/it\'s "工具"\\/cavemem', "args": ["mcp"], "env": {"A": "# b"}}
HOOK = {"command": "cavemem-hook acme stop"}

words = st.text(st.sampled_from([*"ab #:,'\"\\/*{}[]=.-é部\n"]), max_size=6)
names = st.sampled_from(["a", "b", "long name", "x.y", "é"])
values = st.recursive(
    words | st.integers(-9, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=5,
)
maps = st.dictionaries(names, values, max_size=3)
theirs = st.fixed_dictionaries({}, optional={
    "a": values,
    "servers": maps,
    "hooks": st.fixed_dictionaries({}, optional={"stop": st.lists(maps, max_size=2), "b": values}),
    "allow": st.lists(words, max_size=2),
    "z": values,
})  # fmt: skip


def as_json(draw, data):
    spaces = st.sampled_from(["", " ", "\n", "\n\t", "\n    ", ' // "c", }\n', "/* ] */", "\n\n"])
    if not isinstance(data, dict | list):
        return json.dumps(data, ensure_ascii=draw(st.booleans()))
    keyed = isinstance(data, dict)
    members = [
        draw(spaces) + (f"{json.dumps(key)}{draw(spaces)}:{draw(spaces)}" if keyed else "")
        + as_json(draw, data[key] if keyed else key) + draw(spaces)
        for key in data
    ]  # fmt: skip
    body = ",".join(members) + ("," if members and draw(st.booleans()) else "") + draw(spaces)
    return f"{{{body}}}" if keyed else f"[{body}]"


def toml_value(draw, value):
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{json.dumps(k)} = {toml_value(draw, v)}" for k, v in value.items())
            + "}"
        )
    if isinstance(value, list):
        gap = draw(st.sampled_from([" ", "\n  ", " # ],\n"]))
        return "[" + ",".join(gap + toml_value(draw, item) for item in value) + gap + "]"
    return json.dumps(value)


def as_toml(draw, data, path=()):
    ends = st.sampled_from(["\n", "\n\n", " # [c]\n", "\n# c\n"])
    pairs = tables = ""
    for key, value in data.items():
        name, layout = (
            json.dumps(key),
            draw(st.sampled_from(["inline", "table", "table", "dotted"])),
        )
        header = ".".join((*path, name))
        if layout == "table" and isinstance(value, dict):
            tables += f"[{header}]{draw(ends)}{as_toml(draw, value, (*path, name))}"
        elif (
            layout == "table"
            and value
            and isinstance(value, list)
            and all(isinstance(v, dict) for v in value)
        ):
            tables += "".join(
                f"[[{header}]]\n{as_toml(draw, item, (*path, name))}" for item in value
            )
        elif layout == "dotted" and value and isinstance(value, dict):
            pairs += "".join(
                f"{name}.{json.dumps(k)}={toml_value(draw, v)}{draw(ends)}"
                for k, v in value.items()
            )
        else:
            pairs += f"{name} = {toml_value(draw, value)}{draw(ends)}"
    return pairs + tables


def as_yaml(draw, data):
    text = yaml.safe_dump(
        data, sort_keys=False, allow_unicode=True, indent=draw(st.sampled_from([2, 4])),
        default_flow_style=draw(st.sampled_from([False, False, None, True])),
        explicit_start=draw(st.booleans()), explicit_end=draw(st.booleans()),
    )  # fmt: skip
    lines = text.splitlines(keepends=True)
    for _ in range(draw(st.integers(0, 3))):
        noisy = [*lines]
        noisy.insert(
            draw(st.integers(0, len(lines))),
            draw(st.sampled_from(["# c: d\n", "\n", "      # - e\n"])),
        )
        lines = noisy if yaml.safe_load("".join(noisy)) == data else lines
    return "".join(lines)


@st.composite
def configs(draw, kind):
    data = json.loads(json.dumps(draw(theirs)))  # without shared objects, which YAML would alias
    text = {"json": as_json, "toml": as_toml, "yaml": as_yaml}[kind](draw, data)
    text = text.removesuffix("\n") if draw(st.booleans()) else text
    text = text.replace("\n", "\r\n") if draw(st.booleans()) else text
    return data, draw(st.sampled_from(["", "", "\ufeff"])) + text


def bench_for(folder, kind, text):
    def register(target):
        file = FILES[kind](target.home / "config")
        yield Default(file, ("grace",), 5)
        yield Server(file, ("servers", "cavemem"), SERVER)
        yield Hook(file, ("hooks", "stop"), "stop", HOOK)
        yield Approval(ListItem(file, ("allow",), "ours"))

    adapter = sys.modules["acme"] = types.ModuleType("acme")
    adapter.cavemem_ide = hookimpl(lambda: Ide("acme", "Acme", 1, lambda target: target.home))
    adapter.cavemem_register_mcp = hookimpl(register)
    bench = Bench("acme", Path(folder))
    (bench.home / "config").write_bytes(text.encode())
    return bench, bench.home / "config"


def with_ours(data):
    data = copy.deepcopy(data) | {"grace": 5}
    data.setdefault("servers", {})["cavemem"] = SERVER
    data.setdefault("hooks", {}).setdefault("stop", []).append(HOOK)
    data["allow"] = [*data.get("allow", []), "ours"]
    return data


@pytest.fixture(autouse=True)
def no_flushing(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


@pytest.mark.parametrize("kind", FILES)
@given(draws=st.data())
def test_install_adds_and_uninstall_restores(kind, draws):
    data, text = draws.draw(configs(kind))
    with tempfile.TemporaryDirectory() as folder:
        bench, path = bench_for(folder, kind, text)
        bench.install()
        installed = path.read_bytes()
        assert PARSERS[kind](installed.decode("utf-8-sig")) == with_ours(data)
        rest = iter(installed)
        assert all(byte in rest for byte in text.encode())
        assert not bench.install().edits
        bench.uninstall()
        assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("kind", FILES)
@given(draws=st.data(), receipt_lost=st.booleans())
def test_what_the_user_added_in_between_stays(kind, draws, receipt_lost):
    data, text = draws.draw(configs(kind))
    with tempfile.TemporaryDirectory() as folder:
        bench, path = bench_for(folder, kind, text)
        bench.install()
        edited = Document(path, kind)
        edited.put(("servers", "later"), {"command": "x"})
        edited.append(("hooks", "stop"), {"command": "y"})
        path.write_bytes(edited.content)
        for receipt in bench.data.glob("receipts/*/*") if receipt_lost else ():
            receipt.unlink()
        bench.uninstall()
        data.setdefault("servers", {})["later"] = {"command": "x"}
        data.setdefault("hooks", {}).setdefault("stop", []).append({"command": "y"})
        left = path.read_bytes().decode("utf-8-sig")
        assert pruned(PARSERS[kind](left)) == pruned(data | ({"grace": 5} if receipt_lost else {}))
        for comment in ('// "c", }', "/* ] */", "# [c]", "# c: d"):
            assert left.count(comment) == text.count(comment)


@given(
    st.lists(st.sampled_from([*'{}[],:"\\/* \n1', '"a"', "/*", "*/", "//"]), max_size=14).map(
        "".join
    )
)
def test_the_json_reader_accepts_nothing_that_json5_reads_otherwise(text):
    try:
        ours = jsonc.load(text)
    except ParseError:
        return
    assert ours == {} or ours == json5.loads(text)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("yaml", "servers:\nhooks: ~\nallow: null  # none\n"),
        ("yaml", "# old Mac\rallow:\r  - x\r"),
        ("yaml", "base: &base\n  a: 1\nservers: *base\n"),
        ("yaml", "servers:\n  a: !secret x\n  b: |+\n    kept\n\n"),
        ("yaml", "hooks:\n    stop:\n        -   command: x\n            empty:\n"),
        ("json", '{"servers": {"a": 1}, "servers": null, "hooks": {}}'),
        ("toml", "servers = { a.b = 1, cavemem.command = 'old' }\nx = nan\n"),
        (
            "toml",
            "[servers.cavemem]\ncommand = 'old' # theirs\n[servers.cavemem.env]\nB = '''\n'''\n",
        ),
    ],
)
def test_layouts_that_need_more_than_adding_are_still_restored(tmp_path, kind, text):
    bench, path = bench_for(tmp_path, kind, text)
    bench.install()
    assert Document(path, kind).get(("servers", "cavemem", "command")) == SERVER["command"]
    bench.uninstall()
    assert path.read_bytes() == text.encode()


def test_a_map_that_an_alias_shares_is_refused(tmp_path):
    bench, _ = bench_for(tmp_path, "yaml", "servers: &shared\n  a: 1\ncopy: *shared\n")
    with pytest.raises(ConfigError, match="alias"):
        bench.install()
