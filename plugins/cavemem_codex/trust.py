"""Codex runs a hook only if config.toml holds its hash, under a key made of its position."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cavemem.plugin import Configs, Move, Remove, Target
from cavemem_codex import places

STATE = ("hooks", "state")


class Handler(NamedTuple):
    event: str
    key: str
    hash: str
    ours: bool


def handlers(target: Target, configs: Configs) -> Iterator[Handler]:
    file = places.hooks(target)
    for event in configs.get(file, "hooks", default={}):
        ours = configs.our_hook(file, "hooks", event)
        snake = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for g, group in enumerate(configs.get(file, "hooks", event, default=[])):
            for h, handler in enumerate(configs.get(file, "hooks", event, g, "hooks", default=[])):
                if isinstance(handler, dict):
                    key = f"{file.path}:{snake}:{g}:{h}"
                    yield Handler(event, key, _hash(snake, group, handler), ours == (g, "hooks", h))


def approved_events(target: Target, configs: Configs) -> set[str]:
    """The events for which Codex trusts our hook, as its line is now."""
    config = places.user_config(target)
    return {
        found.event
        for found in handlers(target, configs)
        if found.ours and configs.get(config, *STATE, found.key, "trusted_hash") == found.hash
    }


def renumber(target: Target, before: Configs, after: Configs) -> Iterator[Move | Remove]:
    """Keep the user's own hooks trusted when ours leave from in front of them."""
    config = places.user_config(target)
    remaining = list(handlers(target, after))
    for old in handlers(target, before):
        new = next((h for h in remaining if (h.event, h.hash) == (old.event, old.hash)), None)
        if new:
            remaining.remove(new)
        if after.get(config, *STATE, old.key) is None:
            continue
        if new and new.key != old.key:
            yield Remove(config, (*STATE, new.key))
            yield Move(config, (*STATE, old.key), new.key)
        elif not new and after.get(config, *STATE, old.key, "trusted_hash") in (old.hash, None):
            yield Remove(config, (*STATE, old.key))


def _hash(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    timeout = handler.get("timeout", 1 if event == "session_end" else 600)
    if event == "session_end" and isinstance(timeout, int):
        timeout = min(timeout, 3)
    normal = {
        "type": "command",
        "command": handler.get("command"),
        "timeout": timeout,
        "async": bool(handler.get("async")) and event != "session_end",
    }
    normal |= {k: handler[k] for k in ("statusMessage", "additionalContextLimit") if k in handler}
    identity: dict[str, Any] = {"event_name": event, "hooks": [normal]}
    if group.get("matcher") is not None and event not in ("stop", "user_prompt_submit"):
        identity["matcher"] = group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
