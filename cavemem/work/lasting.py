"""Saving the rules that a prompt states outright."""

from cavemem.base.ids import digest, slug, uuid7
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Details, Draft, Record
from cavemem.work import rules

_MAX_RULES = 200


def save_rules(store: Store, record: Record) -> None:
    typed = ""
    if record.kind == "prompt":
        typed = record.text
    elif record.outcome == "declined":
        typed = record.output
    if record.details.agent or record.origin == "team":
        return
    for sentence in rules.lasting(typed) if typed else ():
        key = digest("rule", record.uuid, sentence)
        if store.records.by_event(key):
            continue
        current = store.knowledge.current(record.project, ["rule"], _MAX_RULES)
        if any(rule.text.casefold() == sentence.casefold() for rule in current):
            store.tombstones.add([key])  # or it would return once the first is forgotten
            continue
        # It is raw, so the sharing setting leaves it alone, as it does prompts.
        # Each machine that has the prompt draws the same rule, so it must give it the same UUID.
        uuid = uuid7(record.ts, noise=slug(record.uuid, sentence) + slug(sentence, record.uuid))
        draft = Draft("rule", "user", record.ts, sentence, Details(raw=True), key, uuid)
        added = store.intake.add(record.project, record.session_key, clear(draft, store.gate))
        if added:
            settle_rule(store, added)


def settle_rule(store: Store, id_: int) -> None:
    """Inside a transaction: of two rules that contradict each other, the later applies."""
    new = store.records.find(id_)
    if new is None or not new.is_current:
        return
    for rule in store.knowledge.current(new.project, ["rule"], _MAX_RULES):
        if rule.id == id_ or not rules.contradicts(new.text, rule.text):
            continue
        if rule.ts <= new.ts:
            store.records.supersede(rule.id, id_)
        else:
            store.records.supersede(id_, rule.id)
