"""`cavemem install`."""

from dataclasses import replace

import click

from cavemem.base.errors import CavememError
from cavemem.base.extras import why_no_vectors
from cavemem.cli.commands import each_ide, guided_install
from cavemem.cli.commands.each_ide import Outcome
from cavemem.cli.ides import ide_option, open_installer
from cavemem.cli.ui.output import can_ask, confirm, say, warn
from cavemem.cli.ui.reporting import json_option, wants_json
from cavemem.install import programs
from cavemem.install.installer import Installer, own_findings
from cavemem.plugin.host import Adapter
from cavemem.plugin.ide import Finding
from cavemem.plugin.target import Scope, Target
from cavemem.providers.embedders import LOCAL_MODEL
from cavemem.server import tool_sets


@click.command()
@ide_option
@click.option("--all", "every", is_flag=True, help="Every detected IDE.")
@each_ide.scope_option
@click.option("--tools", type=click.Choice(tool_sets.NAMES), help="The MCP server's tool set.")
@click.option("--trust", is_flag=True, help="Pre-approve cavemem's own hooks and tools.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Only --trust then approves anything.")
@each_ide.dry_run_option
@json_option
def install(
    ides: tuple[str, ...],
    every: bool,
    scope: Scope,
    tools: str | None,
    trust: bool,
    yes: bool,
    dry_run: bool,
) -> None:
    """Add cavemem to an IDE, or with --all to every one.

    Without --ide or --all, the IDE is Claude Code.
    """
    installer = open_installer()
    may_ask = can_ask() and not (yes or dry_run or wants_json())
    is_guided = may_ask and every
    if is_guided:
        trust = guided_install.ask(installer, ides, scope, tools or "", trust)

    def one(adapter: Adapter, named: bool) -> Outcome | None:
        if not named and not installer.detects(adapter):
            return None
        target = installer.target(adapter, scope, trust, tools or "")
        approval = "" if target.trust else adapter.ide.approval
        must_ask = approval and may_ask and not is_guided
        if must_ask and confirm(f"{approval}. Approve cavemem now?", default=True):
            target, approval = replace(target, trust=True), ""
        plan = (installer.plan_install if dry_run else installer.install)(adapter, target)
        notes = list(plan.notes)
        if approval:
            notes.append(f"{approval}. `--trust` gives that approval.")
        if adapter.ide.is_unverified:
            notes.append(
                f"This adapter is not verified: it follows {adapter.ide.name}'s documentation."
            )
        history = (
            guided_install.history(installer, [adapter]) if plan.edits and not is_guided else ""
        )
        if history:
            notes.append(f"Found {history}; `cavemem import --history` reads them in.")
        warnings = [f"{found}, so {adapter.ide.name} cannot read it." for found in plan.unreadable]
        if not dry_run:
            warnings += _switched_off(adapter, target)
        outcome = each_ide.of(plan, dry_run, "installed", "already installed")
        if is_guided:  # they were listed before the question
            outcome["files"] = []
        return outcome | {"notes": notes, "warnings": warnings}

    done = each_ide.each(installer, ides, every, scope, one)
    if not done:
        known = ", ".join(installer.host.adapters)
        raise CavememError(f"No IDE was detected. Name one with --ide: {known}.")
    succeeded = [outcome["ide"] for outcome in done if "error" not in outcome]
    if succeeded and scope == "user":
        _warn_of_throwaway_program()
    if succeeded and not (wants_json() or dry_run):
        _announce_model(installer)
        if is_guided:
            guided_install.offer_history(installer, succeeded)
        if every:
            guided_install.suggest_next_steps()
        else:
            say("Start a new session in the IDE. `cavemem doctor` checks that all works.")
    each_ide.finish(done)


def _warn_of_throwaway_program() -> None:
    program = programs.find("cavemem-hook")
    if programs.is_throwaway(program):
        warn(
            f"{program} is in a temporary place or virtual environment; if that is deleted, "
            "capture stops. `uv tool install` and `pipx install` put it in your home folder."
        )


def _announce_model(installer: Installer) -> None:
    settings = installer.home.settings
    if settings["embedding.provider"] == "local" and not why_no_vectors(settings):
        say(
            f"For semantic search, the model {settings['embedding.model'] or f'{LOCAL_MODEL} (23 MB)'} "
            "is downloaded from Hugging Face in the background, once there is something to search. "
            "`cavemem config set embedding.provider none` declines that."
        )


def _switched_off(adapter: Adapter, target: Target) -> list[str]:
    findings = own_findings(adapter, target)
    try:
        return [f"{found.detail}. {found.fix}" for found in findings if _switches_us_off(found)]
    except CavememError:  # doctor reports a broken check
        return []


def _switches_us_off(finding: Finding) -> bool:
    if finding.status == "warn":
        return finding.name.endswith("-enabled")
    return finding.status == "fail" and "trust" not in finding.name
