"""What `install --all` says and asks on a terminal."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import click

from cavemem.base.errors import CavememError
from cavemem.base.text import counted
from cavemem.cli.commands.imports import import_
from cavemem.cli.ui import layout
from cavemem.cli.ui.items import BLANK, Item, Line, Span, Styled, Table, faint, name, strong
from cavemem.cli.ui.output import say, short_path
from cavemem.install.installer import Installer
from cavemem.plugin.host import Adapter
from cavemem.plugin.target import Scope
from cavemem.privacy import secrets

_NEXT_STEPS = (
    ("cavemem", "See where the work in a project stands"),
    ("cavemem continue", "Carry the open task on in another IDE"),
    ("cavemem viewer", "Browse and correct your memory"),
    ("cavemem doctor", "Check that the hooks and the server work"),
)


def ask(installer: Installer, named: Iterable[str], scope: Scope, tools: str, trust: bool) -> bool:
    """Show what would change, and ask once. Returns whether to approve our hooks and tools."""
    found = _detected(installer, named, scope)
    if not found:
        return trust
    items: list[Item] = [Line([strong(f"Found {counted(len(found), 'IDE')}.")]), BLANK]
    changing, approving = False, []
    for adapter in found:
        rows = list(_changes(installer, adapter, scope, tools))
        items += [Line([strong(adapter.ide.name)]), Table([], rows or [("up to date",)], indent=2)]
        changing = changing or bool(rows)
        if rows and adapter.ide.approval and not trust:
            approving.append(adapter.ide.name)
    layout.show([*items, BLANK])
    if not changing:
        return trust
    notice = "`cavemem uninstall --all` puts every file back exactly as it is now."
    if approving:
        notice = (
            f"This also approves cavemem's own hooks and tools in {', '.join(approving)}, which "
            f"would otherwise ask you. To install without approving anything, answer no, and run "
            f"`cavemem install --all --yes`.\n{notice}"
        )
    say(notice)
    if not click.confirm("Go ahead?", default=True):
        raise CavememError("Nothing was changed. `cavemem install --ide X` sets up a single IDE.")
    say()
    return True


def _detected(installer: Installer, named: Iterable[str], scope: Scope) -> list[Adapter]:
    found = {ide: installer.host.adapter(ide) for ide in named}
    for ide, adapter in installer.host.adapters.items():
        with suppress(CavememError):  # the install itself names a broken adapter
            if scope in adapter.ide.scopes and installer.detects(adapter):
                found[ide] = adapter
    return list(found.values())


def _changes(
    installer: Installer, adapter: Adapter, scope: Scope, tools: str
) -> Iterator[tuple[Span, Span]]:
    try:
        plan = installer.plan_install(adapter, installer.target(adapter, scope, True, tools))
    except (CavememError, OSError) as error:
        yield Styled("fails", "red"), secrets.mask(str(error))
        return
    for edit in plan.edits:
        yield faint("create" if edit.original is None else "change"), short_path(str(edit.path))


def history(installer: Installer, adapters: Iterable[Adapter]) -> str:
    """How much these IDEs have on disk, in words. Empty if they have nothing."""
    sizes = []
    for adapter in adapters:
        with suppress(CavememError):
            sizes += [transcript.size for transcript in installer.transcripts(adapter)]
    if not sizes:
        return ""
    return f"{counted(len(sizes), 'past transcript')} ({sum(sizes) / 1e6:.1f} MB)"


def offer_history(installer: Installer, ides: list[str]) -> None:
    found = history(installer, map(installer.host.adapter, ides))
    if not found:
        return
    say(f"\nYour IDEs have {found}.")
    if click.confirm("Import them, so that memory starts with your past work?", default=True):
        readable = [
            ide
            for ide in ides
            if installer.host.adapter(ide).plugin.implements("cavemem_transcripts")
        ]
        click.get_current_context().invoke(import_, past=True, ides=tuple(readable))
    else:
        layout.show([Line([faint("`cavemem import --history` does it later.")])])


def suggest_next_steps() -> None:
    lead = "Start a new session in your IDE: it is captured from now on. Then try:"
    steps = Table([], [(name(command), about) for command, about in _NEXT_STEPS], indent=2)
    layout.show([BLANK, Line([strong(lead)]), steps])
