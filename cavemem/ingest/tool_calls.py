"""From a tool call's payload to a typed step, and to the text that search and readers see."""

import os
import re

from cavemem.base import frame
from cavemem.base.project import relative_name
from cavemem.base.text import head_and_tail, without_colour
from cavemem.ingest import arguments
from cavemem.plugin.events import ToolCall, inner, string
from cavemem.privacy.excluded import Exclusions
from cavemem.privacy.excluded_files import resolved
from cavemem.privacy.gate import Gate
from cavemem.privacy.spans import drop_private
from cavemem.store.model import NO_DETAILS, Draft
from cavemem.store.steps import Call, Command, Decision, Edit, Plan, Proposal, Read, Search, Step

EXCLUDED_MARK = "[excluded: not stored]"
MAX_OUTPUT = 8000
MAX_INPUT = 2000
MAX_PLAN = 20_000
_MAX_SCANNED = 1_000_000
_MAX_FILES = 50
_MAX_NAMED_EXCLUSIONS = 5
_MAX_LINE = 300  # of a command or a query, in the step; the text holds more
_MAX_ITEM = 200
_MAX_ITEMS = 100
_FILE_ACTIONS = ("read", "write", "edit")
_WITHOUT_FILES = ("plan", "proposal", "question")
_COMMAND_ARGUMENTS = ("command", "cmd", "script", "code")
_IN_BACKGROUND = ("run_in_background", "is_background", "isBackground", "background")
_CODE_ARGUMENTS = ("script", "code")
_QUOTED = r"""(?<=["'])[^\s"']{1,300}(?=["'])"""
_PROSE_ARGUMENTS = ("pattern", "query", "regex", "prompt", "description", "exclude", "ignore")


def describe(given: ToolCall, cwd: str, worktree: str, gate: Gate) -> tuple[str, Call]:
    """Return the record's text and the call. Text is redacted before it is cut."""
    cwd = arguments.folder(given.arguments, cwd) if given.action == "shell" else cwd
    paths = arguments.files(given.arguments)
    names = tuple(relative_name(path, cwd, worktree) for path in paths[:_MAX_FILES])
    if _reaches_excluded_project(given, paths, cwd, gate.exclusions):  # not even its files' names
        call = Call(given.name, None, given.outcome, given.exit_code, excluded=True)
        return excluded_text(given.name, ["another project"]), call
    hidden = _excluded_files(given, paths, cwd, gate.exclusions)[:_MAX_NAMED_EXCLUSIONS]
    if hidden:
        content = f"{given.output}\n{arguments.written(given.arguments)}"
        gate.note_shown([resolved(path, cwd) for path in hidden], content)
        step = _step_without_content(given, names)
        call = Call(given.name, step, given.outcome, given.exit_code, excluded=True)
        return excluded_text(given.name, [relative_name(p, cwd, worktree) for p in hidden]), call

    text, step = _input(given, names, gate)
    output = _output(given, cwd, gate)
    if isinstance(step, Command):
        step = step._replace(folder=_folder(cwd, worktree), error=_error(given, output, worktree))
    is_started = any(inner(given.arguments).get(key) is True for key in _IN_BACKGROUND)
    call = Call(given.name, step, given.outcome, given.exit_code, background=is_started)
    text += call.outcome_line()
    if not output.strip():
        return text, call
    return f"{text}\n{output}", call._replace(output_at=len(text) + 1)


def excluded_text(tool: str, names: list[str]) -> str:
    return f"{tool} on {', '.join(names)} {EXCLUDED_MARK}"


def _step_without_content(given: ToolCall, names: tuple[str, ...]) -> Step | None:
    match given.action:
        case "shell":
            return Command("")
        case "write" | "edit":
            return Edit(names, whole=given.action == "write")
        case "read":
            return Read(names)
        case "search":
            return Search("")
    return None


def _input(given: ToolCall, names: tuple[str, ...], gate: Gate) -> tuple[str, Step | None]:
    if given.action == "shell":
        line = gate.text(arguments.command(given.arguments)).strip()
        return "$ " + head_and_tail(line, MAX_INPUT), Command(line[:_MAX_LINE])
    if given.action == "plan":
        return _plan(given, gate)
    if given.action == "proposal":
        plan = head_and_tail(gate.text(string(given.arguments, "plan")).strip(), MAX_PLAN)
        return plan, Proposal(plan.partition("\n")[0][:_MAX_LINE])
    if given.action == "question":
        return _decision(given, gate)
    step = _step_without_content(given, names)
    title = gate.text(f"{given.action.title()} {', '.join(names)}")
    if isinstance(step, Edit):
        from cavemem.ingest import edits

        change = edits.stored_change(given.arguments, gate, MAX_INPUT)
        return title + f"\n{change}".rstrip(), step
    if isinstance(step, Read) and names:
        return title, step
    listed = arguments.as_text(gate.data(given.arguments))
    text = head_and_tail(gate.text(f"{given.name} {listed}").strip(), MAX_INPUT)
    if isinstance(step, Search):
        step = Search(text.partition("\n")[0][:_MAX_LINE])
    return text, step


def _plan(given: ToolCall, gate: Gate) -> tuple[str, Plan]:
    items = []
    lines = ["Plan"]
    plan = arguments.plan(given.arguments)
    for item in plan.items[:_MAX_ITEMS]:
        text = gate.text(item.text)[:_MAX_ITEM]
        items.append(item._replace(text=text))
        mark = "x" if item.status in ("completed", "cancelled") else " "
        lines.append(f"[{mark}] {text or f'to-do {item.id}: {item.status}'}")
    return head_and_tail("\n".join(lines), MAX_INPUT), Plan(tuple(items), plan.partial)


def _decision(given: ToolCall, gate: Gate) -> tuple[str, Decision]:
    pairs = [
        (gate.text(asked)[:_MAX_LINE], gate.text(said).strip()[:MAX_INPUT])
        for asked, said in arguments.answers(given.arguments)[:_MAX_ITEMS]
    ]
    return "\n".join(["Asked the user:", *(asked for asked, _ in pairs)]), Decision(tuple(pairs))


def _output(given: ToolCall, cwd: str, gate: Gate) -> str:
    if given.action == "question" and given.outcome == "ok":
        given = given._replace(
            output="\n".join(said for _, said in arguments.answers(given.arguments))
        )
    if given.action in ("write", "edit", "plan", "proposal") and given.outcome not in (
        "failed",
        "declined",
    ):
        return ""  # it only repeats the input
    if _lacks_its_arguments(given):
        return ""
    output = head_and_tail(drop_private(given.output), _MAX_SCANNED)
    output = frame.strip(without_colour(output))
    output = gate.exclusions.filter_output(output, cwd, arguments.command(given.arguments))
    output = gate.shortened(output, MAX_OUTPUT)
    if given.outcome == "ok":
        return output  # the whole draft is redacted later
    return gate.text(output)  # that would be too late for its error's signature


def _lacks_its_arguments(given: ToolCall) -> bool:
    """Then nothing tells whether the output is that of an excluded file."""
    if given.outcome == "declined" or given.action in _WITHOUT_FILES:  # the output is the user's
        return False
    if given.action == "shell":
        return not arguments.command(given.arguments)
    if given.action == "other":  # some of these take no arguments
        return given.arguments is None
    return not given.arguments


def _folder(cwd: str, worktree: str) -> str:
    if cwd == worktree:
        return ""
    name = relative_name(cwd, cwd, worktree)
    if name == worktree:  # reached through a symlink
        return ""
    return name


def _error(given: ToolCall, output: str, worktree: str) -> str:
    if given.outcome not in ("failed", "unknown") or not output.strip():
        return ""
    from cavemem.ingest.error_signature import signature  # its patterns are slow to compile

    return signature(output, worktree, certain=given.outcome == "failed")


def _reaches_excluded_project(
    given: ToolCall, paths: list[str], cwd: str, exclusions: Exclusions
) -> bool:
    if not exclusions.has_projects or given.action in _WITHOUT_FILES:
        return False
    if any(exclusions.in_excluded_project(path, cwd) for path in paths):
        return True
    if given.action == "shell":
        is_inside = exclusions.in_excluded_project(os.curdir, cwd)
        return is_inside or exclusions.reaches_excluded_project(
            arguments.command(given.arguments), cwd
        )
    if paths and given.action in _FILE_ACTIONS:
        return False
    texts = (text for _, text in arguments.texts(given.arguments))
    return any(exclusions.reaches_excluded_project(text, cwd) for text in texts)


def _excluded_files(
    given: ToolCall, paths: list[str], cwd: str, exclusions: Exclusions
) -> list[str]:
    hidden = [path for path in paths if exclusions.covers(path, cwd)]
    if given.action == "shell":
        return hidden + exclusions.shown_by(arguments.command(given.arguments), cwd)
    if given.action in _WITHOUT_FILES or (paths and given.action in _FILE_ACTIONS):
        return hidden
    cwd = arguments.folder(given.arguments, cwd)
    for name, text in arguments.texts(given.arguments):
        if name in _COMMAND_ARGUMENTS:
            hidden += exclusions.shown_by(text, cwd)
            if name in _CODE_ARGUMENTS:  # it may be in any language, so each string may be a path
                for quoted in re.findall(_QUOTED, text):
                    hidden += exclusions.named_by(quoted, cwd, is_certain=False)
        elif not any(word in name for word in _PROSE_ARGUMENTS):
            hidden += exclusions.named_by(text, cwd, is_certain="path" in name or "file" in name)
    return list(dict.fromkeys(hidden))


def without_excluded(draft: Draft, gate: Gate) -> Draft:
    """Apply today's exclusions to a tool call that was captured earlier, or elsewhere."""
    exclusions, call = gate.exclusions, draft.details.call
    if draft.kind != "tool_call" or (call and call.excluded):
        return draft
    folder = call.step.folder if call and isinstance(call.step, Command) else ""
    if not exclusions.may_occur_in(f"{folder} {draft.text}"):
        return draft
    cut = call.output_at if call else None
    given = draft.text[:cut]
    if call and isinstance(call.step, Command):
        hidden = exclusions.shown_by(given.removeprefix("$ "), folder)
    elif call and isinstance(call.step, Edit | Read):
        hidden = [path for path in call.step.files if exclusions.covers(path)]
    elif call:
        hidden = []
    else:  # the first line names the input, and the npm package writes the output after it
        hidden = exclusions.named_anywhere_in(given.partition("\n")[0].partition(" output=")[0])
    if hidden:
        text = excluded_text("Tool call", hidden[:_MAX_NAMED_EXCLUSIONS])
        return draft._replace(text=text, details=NO_DETAILS)
    if call is None:
        return draft._replace(text=exclusions.filter_output(draft.text, ""))
    if cut is None:
        return draft
    return draft._replace(text=given + exclusions.filter_output(draft.text[cut:], "", given))
