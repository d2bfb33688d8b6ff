"""Checks of which checkouts are one project."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import Place
from cavemem.base.remotes import is_same_repository
from cavemem.context import doubts
from cavemem.plugin.ide import Finding
from cavemem.store import Store


def findings(home: Home, place: Place) -> Iterator[Finding]:
    home = home.serving(place)
    if not os.path.exists(home.database):
        return
    # Other checks name a store that cannot be opened.
    with suppress(CavememError, OSError), Store.open_for_hook(home) as store:
        store.checkouts.refresh(place)
        doubt, _, remedy = doubts.about(store, place).partition(" The user can")
        if doubt:
            yield Finding("project", "warn", doubt, f"You can{remedy}")
        own = store.projects.placement(place).checkout
        if own is None or own.is_pinned or not own.address:
            return
        for other in store.projects.checkouts(own.project):
            is_current = other.address and not other.is_displaced
            if is_current and not is_same_repository(own.address, other.address):
                detail = f"this project includes {other.path}, which has another remote"
                remedy = f"If that is another product, run `cavemem project split {shlex.quote(other.path)}`."
                yield Finding("project", "warn", detail, remedy)
