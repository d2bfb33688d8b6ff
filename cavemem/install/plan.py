"""Working out, in memory, what install or uninstall would do to an IDE's files."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cavemem.base import clock
from cavemem.base.version import __version__
from cavemem.install import (
    applying,
    declaring,
    dialects,
    recognise,
    rewording,
    texts,
    undoing,
    writing,
)
from cavemem.install.data import MISSING, contains
from cavemem.install.declaring import Declared, Edit
from cavemem.install.document import TEXT, ConfigError, Document, read
from cavemem.install.open_configs import OpenConfigs
from cavemem.install.receipts import Claim, FileReceipt, Receipt
from cavemem.plugin.changes import Block, Default, Entry, ListItem, Move, OwnFile
from cavemem.plugin.configs import Keys
from cavemem.plugin.host import Adapter, PluginError
from cavemem.plugin.target import Target


class Item(NamedTuple):
    """A declared change, beside what the file holds."""

    change: Edit
    path: Path
    found: Any  # MISSING if nothing is in its place
    holds: bool
    declared: Declared
    is_new: bool = False  # cavemem has been upgraded, and the old one did not write this


@dataclass
class Plan:
    edits: list[Document]
    receipt: Receipt | None  # the one to keep afterwards
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # files that the IDE itself cannot read


def install(
    adapter: Adapter,
    target: Target,
    old: Receipt | None,
    repairing: bool,
    is_shared: Callable[[Path], bool],
) -> Plan:
    """A repair leaves out the approvals, defaults and skill that the user has since taken away.

    `is_shared` tells whether we have installed a file for another IDE.
    """
    configs = OpenConfigs()
    receipt = replace(
        copy.deepcopy(old) or Receipt(installed_at=clock.now()),
        hook_program=target.hook_program,
        overrides=dict(target.overrides),
        trust=target.trust,
        tool_set=target.tool_set,
        version=__version__,
    )
    claimed = {(name, c.slot) for name, record in receipt.files.items() for c in record.claims}
    is_upgrade = old is not None and old.version != __version__ and not old.adopted
    cleaned = _drop_cleaned_files(receipt, configs)
    plan = Plan([], receipt)
    slots: set[tuple[Path, str]] = set()
    pristine: dict[Path, str] = {}
    for declared in declaring.changes(adapter, target, configs):
        document = _open(configs, declared.edit)
        name = str(document.path)
        record = receipt.files.setdefault(name, FileReceipt(document.format_name, document.exists))
        pristine.setdefault(document.path, undoing.fingerprint(document))
        found = applying.registered(document, declared.edit)
        declared = rewording.respected(declared, found, target)
        change, own_claim = declared.edit, applying.claim_for(declared.edit)
        slots.add((document.path, own_claim.slot))
        was_claimed = (name, own_claim.slot) in claimed
        if repairing and was_claimed and found is MISSING and _is_optional(declared):
            if isinstance(change, OwnFile):  # its claim stays, so that the next repair knows too
                _remember(record, [own_claim])
                continue
            if name not in cleaned:
                continue
        if declared.role == "skill" and not was_claimed:
            if document.exists and not (receipt.adopted or is_shared(document.path)):
                continue  # the user has put it there
            read_only = writing.read_only_part(document.path)
            if read_only:
                plan.notes.append(f"The skill is left out, because {read_only} is read-only.")
                continue
        is_ours = _is_ours(document, declared, found)
        before = document.content
        claims = applying.apply(document, change, record.claims)
        holds = document.content == before and not (document.executable and document.is_edited)
        if claims and isinstance(change, Default):
            claims[0].previous = [pristine[document.path]] if change.required else []
            plan.notes += [change.note] if change.note else []
        _remember(record, claims)
        is_new = is_upgrade and not was_claimed
        plan.items.append(Item(change, document.path, found, holds, declared, is_new))
        # A server alone, with another command line, may be the user's own work: that is put back.
        if old is None and is_ours and (holds or declared.role == "hook"):
            receipt.adopted = True
        if not isinstance(change, OwnFile | Block):
            plan.unreadable += dialects.objections(change.file, document)
    for name, record in list(receipt.files.items()):
        _settle(configs.open(Path(name), record.format), record, slots)
        if not record.claims:
            del receipt.files[name]
    plan.edits = configs.edited()
    plan.unreadable = list(dict.fromkeys(plan.unreadable))
    return plan


def uninstall(adapter: Adapter, target: Target, receipt: Receipt | None) -> Plan:
    configs, before = OpenConfigs(), OpenConfigs()
    records = {Path(name): record for name, record in (receipt.files if receipt else {}).items()}
    for path, record in records.items():
        undoing.restore(configs.open(path, record.format), record)
    try:
        _sweep(adapter, target, configs, before, everything=receipt is None or receipt.adopted)
        if configs.edited():
            _correct(adapter, target, configs, before)
    except PluginError:
        if receipt is None:  # else the receipt has said all that matters
            raise
    for path, record in records.items():
        _discard_if_bare(configs.open(path, record.format), record)
    return Plan(configs.edited(), None)


def is_present(adapter: Adapter, target: Target) -> bool:
    """Whether an entry of ours is in the IDE's files. Only those that name us are parsed."""
    configs = OpenConfigs()
    for declared in _commands(adapter, target, configs):
        if _names_us(declared):
            document = _open(configs, declared.edit)
            if _is_ours(document, declared, applying.registered(document, declared.edit)):
                return True
    return False


def command_files(adapter: Adapter, target: Target) -> set[Path]:
    """The real paths of the files in which the hooks and the server are registered."""
    return {declared.path.resolve() for declared in _commands(adapter, target, OpenConfigs())}


def _commands(adapter: Adapter, target: Target, configs: OpenConfigs) -> Iterator[Declared]:
    return (found for found in declaring.changes(adapter, target, configs) if found.runs_us)


def _drop_cleaned_files(receipt: Receipt, configs: OpenConfigs) -> set[str]:
    """Forget the files that were cleaned out by hand, or that an install died before writing."""
    cleaned = {
        name
        for name, record in receipt.files.items()
        if not undoing.leaves_a_trace(configs.open(Path(name), record.format), record)
    }
    for name in cleaned:
        del receipt.files[name]
    return cleaned


def _is_ours(document: Document, declared: Declared, found: Any) -> bool:
    """Whether what is in the place of a hook or a server runs cavemem."""
    change = declared.edit
    if not declared.runs_us or found is MISSING:
        return False
    if isinstance(change, OwnFile):
        return texts.is_our_file(document, change)
    return recognise.is_server(found) or bool(recognise.calls(found, None))


def _is_optional(declared: Declared) -> bool:
    if isinstance(declared.edit, Default):
        return not declared.edit.required
    return declared.role in ("approval", "skill")


def _names_us(declared: Declared) -> bool:
    return recognise.NAME.encode() in (read(declared.path) or b"")


def _open(configs: OpenConfigs, change: Edit | Move) -> Document:
    if isinstance(change, OwnFile | Block):
        return configs.open(change.path, TEXT)
    return configs.open(change.file.path, change.file.format)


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
    adapter: Adapter, target: Target, configs: OpenConfigs, before: OpenConfigs, everything: bool
) -> None:
    """Remove what is plainly ours though no receipt lists it."""
    found: list[tuple[Document, Declared, Any]] = []
    for declared in declaring.changes(adapter, replace(target, trust=True), before):
        try:
            document = _open(configs, declared.edit)
        except ConfigError:
            if _names_us(declared):
                raise
            continue
        found.append((document, declared, applying.registered(document, declared.edit)))
    installed = everything and any(_is_ours(*one) for one in found)
    for document, declared, there in found:
        if _is_ours(document, declared, there):
            goes = everything or declared.role == "hook"
        elif declared.role == "approval" and recognise.calls(there):  # a consent to our hook
            goes = True
        else:
            goes = installed and _is_as_we_write_it(document, declared.edit, there)
        if goes:
            _take_out(document, declared.edit)


def _is_as_we_write_it(document: Document, change: Edit, there: Any) -> bool:
    if isinstance(change, OwnFile):
        return texts.is_our_file(document, change)
    if isinstance(change, Block):
        return there is not MISSING
    return isinstance(change, Entry | ListItem) and contains(there, change.value)


def _take_out(document: Document, change: Edit) -> None:
    claim = applying.claim_for(change)
    if isinstance(change, OwnFile):
        document.exists = False
    elif isinstance(change, ListItem):
        copies = len(applying.ways_to(document, claim.keys, claim.value))
        undoing.undo(document, [claim] * copies, _containers(claim))
    else:
        undoing.undo(document, [claim], _containers(claim))


def _containers(claim: Claim) -> list[Keys]:
    return [claim.keys[:n] for n in range(1, len(claim.keys) + 1)]


def _correct(adapter: Adapter, target: Target, configs: OpenConfigs, before: OpenConfigs) -> None:
    for change in declaring.corrections(adapter, target, before, configs):
        document = _open(configs, change)
        if isinstance(change, Move):
            document.rename(change.keys, change.to)
        else:
            document.delete(change.keys)


def _discard_if_bare(document: Document, record: FileReceipt) -> None:
    if not record.existed and "".join(document.text.split()) in ("", "{}"):
        document.exists = False
