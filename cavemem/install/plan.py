"""Working out, in memory, what install or uninstall would do to an IDE's files."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from cavemem.install import applying, dialects, recognise, undoing
from cavemem.install.data import MISSING, contains
from cavemem.install.document import TEXT, ConfigError, Document, read
from cavemem.install.receipts import Claim, FileReceipt, Receipt
from cavemem.install.workspace import Workspace
from cavemem.plugin.changes import Change, Default, Entry, ListItem, Move, OwnFile, Remove
from cavemem.plugin.host import Adapter, PluginError
from cavemem.plugin.target import Target


class Item(NamedTuple):
    """A declared change, beside what the file holds."""

    change: Change
    path: Path
    found: Any  # MISSING if nothing stands in its place
    holds: bool

    @property
    def is_ours(self) -> bool:
        if isinstance(self.change, OwnFile):
            return self.found is not MISSING and (self.holds or recognise.HOOK_NAME in self.found)
        return not isinstance(self.change, Remove) and recognise.is_ours(self.found)


@dataclass
class Plan:
    edits: list[Document]
    receipt: Receipt | None  # the one to keep afterwards
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # files that the IDE itself cannot read


def install(adapter: Adapter, target: Target, old: Receipt | None, repairing: bool) -> Plan:
    """A repair leaves out the approvals and defaults that the user has since taken away."""
    workspace = Workspace()
    receipt = replace(
        copy.deepcopy(old) or Receipt(),
        hook_program=target.hook_program,
        overrides=dict(target.overrides),
        trust=target.trust,
        tool_set=target.tool_set,
    )
    for name, record in list(receipt.files.items()):
        if not undoing.leaves_a_trace(workspace.open(Path(name), record.format), record):
            del receipt.files[name]  # cleaned out by hand, or an install died before this file
    plan = Plan([], receipt)
    declared: set[tuple[Path, str]] = set()
    pristine: dict[Path, str] = {}
    for change in _declared(adapter, target, workspace):
        document = _open(workspace, change)
        record = receipt.files.setdefault(
            str(document.path), FileReceipt(document.format_name, document.exists)
        )
        pristine.setdefault(document.path, undoing.fingerprint(document))
        found = applying.registered(document, change)
        slot = applying.claim_for(change).slot
        declared.add((document.path, slot))
        withdrawn = found is MISSING and any(claim.slot == slot for claim in record.claims)
        if repairing and withdrawn and _is_optional(change):
            continue
        claims = applying.apply(document, change)
        if claims and isinstance(change, Default):
            claims[0].previous = [pristine[document.path]] if change.required else []
            plan.notes += [change.note] if change.note else []
        _remember(record, claims)
        plan.items.append(Item(change, document.path, found, holds=not claims))
        if not isinstance(change, OwnFile):
            plan.unreadable += dialects.objections(change.file, document)
    for name, record in list(receipt.files.items()):
        _settle(workspace.open(Path(name), record.format), record, declared)
        if not record.claims:
            del receipt.files[name]
    # A server alone, with another command line, may be the user's own work: that is put back.
    receipt.adopted |= old is None and any(
        item.is_ours and (item.holds or not recognise.is_server(item.found)) for item in plan.items
    )
    plan.edits = workspace.edited()
    plan.unreadable = list(dict.fromkeys(plan.unreadable))
    return plan


def uninstall(adapter: Adapter, target: Target, receipt: Receipt | None) -> Plan:
    workspace, before = Workspace(), Workspace()
    records = {Path(name): record for name, record in (receipt.files if receipt else {}).items()}
    for path, record in records.items():
        undoing.restore(workspace.open(path, record.format), record)
    try:
        _sweep(adapter, target, workspace, before, everything=receipt is None or receipt.adopted)
        if workspace.edited():
            _correct(adapter, target, workspace, before)
    except PluginError:
        if receipt is None:  # else the receipt has said all that matters
            raise
    for path, record in records.items():
        _discard_if_bare(workspace.open(path, record.format), record)
    return Plan(workspace.edited(), None)


def is_present(adapter: Adapter, target: Target) -> bool:
    """Whether an entry of ours stands in the IDE's files. Only those that name us are parsed."""
    workspace = Workspace()
    for change in _declared(adapter, target, workspace):
        if _names_us(change):
            found = applying.registered(_open(workspace, change), change)
            if Item(change, _path(change), found, holds=False).is_ours:
                return True
    return False


def _is_optional(change: Change) -> bool:
    if isinstance(change, Default):
        return not change.required
    return isinstance(change, ListItem) and not isinstance(change.value, dict)


def _path(change: Change) -> Path:
    return change.path if isinstance(change, OwnFile) else change.file.path


def _names_us(change: Change) -> bool:
    return recognise.NAME.encode() in (read(_path(change)) or b"")


def _declared(adapter: Adapter, target: Target, workspace: Workspace) -> Iterator[Change]:
    for hook in ("cavemem_register_mcp", "cavemem_register_hooks"):
        for change in adapter.plugin.stream(hook, target=target, configs=workspace):
            if not isinstance(change, get_args(Change)):
                raise adapter.plugin.blame(f"in {hook}", TypeError(f"{change!r} is not a Change"))
            yield change


def _open(workspace: Workspace, change: Change | Move) -> Document:
    if isinstance(change, OwnFile):
        return workspace.open(change.path, TEXT)
    return workspace.open(change.file.path, change.file.format)


def _remember(record: FileReceipt, claims: list[Claim]) -> None:
    for claim in claims:
        known = next((found for found in record.claims if found.slot == claim.slot), None)
        if known and claim.kind != "dropped":
            known.value = claim.value  # what it replaced at first is still what uninstall owes
        else:
            record.claims.append(claim)


def _settle(document: Document, record: FileReceipt, declared: set[tuple[Path, str]]) -> None:
    """Withdraw what an earlier install claimed and this one does not, and note the edits."""
    stale = [
        claim
        for claim in record.claims
        if claim.kind != "dropped" and (document.path, claim.slot) not in declared
    ]
    record.containers += [keys for keys in document.created if keys not in record.containers]
    if stale:
        undoing.undo(document, stale, record.containers)
        record.claims = [claim for claim in record.claims if claim not in stale]
        _discard_if_bare(document, record)
    record.journal += document.journal


def _sweep(
    adapter: Adapter, target: Target, workspace: Workspace, before: Workspace, everything: bool
) -> None:
    """Remove what is plainly ours though no receipt lists it."""
    found: list[tuple[Document, Item]] = []
    for change in _declared(adapter, replace(target, trust=True), before):
        try:
            document = _open(workspace, change)
        except ConfigError:
            if _names_us(change):
                raise
            continue
        there = applying.registered(document, change)
        holds = contains(
            there, change.text if isinstance(change, OwnFile) else getattr(change, "value", None)
        )
        found.append((document, Item(change, document.path, there, holds)))
    installed = everything and any(item.is_ours for _, item in found)
    for document, item in found:
        approval = installed and item.holds and isinstance(item.change, Entry | ListItem)
        if approval or (item.is_ours and (everything or not recognise.is_server(item.found))):
            claim = applying.claim_for(item.change)
            containers = [claim.keys[:n] for n in range(1, len(claim.keys) + 1)]
            copies = (
                applying.ways_to(document, claim.keys, claim.value)
                if claim.kind == "item"
                else [()]
            )
            undoing.undo(document, [claim] * len(copies), containers)


def _correct(adapter: Adapter, target: Target, workspace: Workspace, before: Workspace) -> None:
    hook = "cavemem_after_uninstall"
    for change in adapter.plugin.stream(hook, target=target, before=before, after=workspace):
        document = _open(workspace, change)
        if isinstance(change, Move):
            document.rename(change.keys, change.to)
        else:
            document.delete(change.keys)


def _discard_if_bare(document: Document, record: FileReceipt) -> None:
    if not record.existed and "".join(document.text.split()) in ("", "{}"):
        document.exists = False
