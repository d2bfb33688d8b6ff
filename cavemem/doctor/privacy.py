"""Whether capture is off, and whether stored records hold what today's rules would mask."""

import os
from collections.abc import Iterator

from cavemem.base.errors import CavememError
from cavemem.base.home import Home
from cavemem.base.project import locate
from cavemem.base.text import counted
from cavemem.forgetting import redaction
from cavemem.plugin.ide import Finding
from cavemem.privacy import switches
from cavemem.privacy.pauses import why_off
from cavemem.store import Store


def findings(home: Home) -> Iterator[Finding]:
    yield from _capture(home)
    if home.settings["privacy.redactSecrets"]:
        yield from _stored_secrets(home)


def _capture(home: Home) -> Iterator[Finding]:
    try:
        reason = why_off(home, locate(os.getcwd()))
    except CavememError as error:
        yield Finding("capture", "fail", str(error), "Then run `cavemem doctor` again.")
        return
    remedy = f"Edit {home.settings.path}; `cavemem config show` explains each key."
    if switches.disabled_by_environment():
        remedy = f"Unset {switches.DISABLE_VARIABLE}."
    elif reason.startswith("paused"):
        remedy = "Run `cavemem resume`."
    if reason:
        yield Finding("capture", "warn", f"hooks do nothing here: {reason}", remedy)


def _stored_secrets(home: Home) -> Iterator[Finding]:
    checks = []
    for store_home in home.every_store():
        if not os.path.exists(store_home.database):
            continue
        try:
            with Store.open(store_home) as store:
                checks.append(redaction.check(store))
        except (CavememError, OSError):
            return  # the check of the database says why
    matching = sum(check.matching for check in checks)
    is_complete = all(check.is_complete for check in checks)
    if matching:
        how_many = counted(matching, "stored record") + ("" if is_complete else " or more")
        detail = f"today's redaction rules match {how_many}"
        yield Finding("secrets", "warn", detail, "Run `cavemem redact`. It asks before it masks.")
    elif is_complete:
        yield Finding("secrets", "ok", "the redaction rules match no stored record")
    else:
        detail = "none found so far; the store is large, and each run of doctor checks more of it"
        yield Finding("secrets", "ok", detail)
