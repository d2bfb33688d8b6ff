"""Saving the rules that a prompt states outright."""

from cavemem.base.ids import digest, slug, uuid7
from cavemem.rules import opposites, stating
from cavemem.store import Store
from cavemem.store.fields import clear
from cavemem.store.model import Details, Draft, Record

_MAX_RULES = 200


def save_rules(store: Store, record: Record) -> None:
    for sentence in stating.lasting(record.typed) if record.typed else ():
        key = digest("rule", record.uuid, sentence)
        if known := store.records.by_event(key):
            _restore_if_not_reversed(store, known)
            continue
        current = store.knowledge.current(record.project, ["rule"], _MAX_RULES)
        if any(one.is_users_rule and one.text.casefold() == sentence.casefold() for one in current):
            store.tombstones.add([key])  # or it would return once the first is forgotten
            continue
        # It is raw, so the sharing setting leaves it alone, as it does prompts.
        # Each machine that has the prompt draws the same rule, so it must give it the same UUID.
        uuid = uuid7(record.ts, noise=slug(record.uuid, sentence) + slug(sentence, record.uuid))
        draft = Draft("rule", "user", record.ts, sentence, Details(raw=True), key, uuid)
        added = store.intake.add(record.project, record.session_key, clear(draft, store.gate))
        if added:
            settle_rule(store, added)


def _restore_if_not_reversed(store: Store, rule: Record) -> None:
    """Format 2 let a rule replace another that only began with the same words."""
    later = store.records.find(rule.superseded_by) if rule.superseded_by else None
    if later and not later.details.version_of and not opposites.reverses(later.text, rule.text):
        store.records.supersede(rule.id, None)


def settle_rule(store: Store, id_: int) -> None:
    """Inside a transaction: a rule replaces an earlier one that is its exact opposite."""
    new = store.records.find(id_)
    if new is None or not (new.is_current and new.is_users_rule):
        return
    for rule in store.knowledge.current(new.project, ["rule"], _MAX_RULES):
        earlier, later = (rule, new) if rule.ts <= new.ts else (new, rule)
        if rule.id != id_ and rule.is_users_rule and opposites.reverses(later.text, earlier.text):
            if later is new and _was_said_again(store, earlier, later.ts):
                earlier, later = later, earlier
            store.records.supersede(earlier.id, later.id)


def _was_said_again(store: Store, rule: Record, since: int) -> bool:
    """A repeat is not saved. Its opposite, said in between, may be imported after both."""
    return any(
        sentence.casefold() == rule.text.casefold()
        for record in store.learning.typed_lately(rule.project, since + 1)
        for sentence in stating.lasting(record.typed)
    )


def hold_for_review(store: Store, rule: Record) -> None:
    """Inside a transaction. A rule that it has replaced applies again."""
    for replaced in store.records.superseded_by(rule.id):
        store.records.supersede(replaced.id, None)
    store.revisions.rewrite(rule, clear(rule.revision()._replace(status="pending"), store.gate))
