"""What the user typed, out of what Codex, its app and its editor extension send as a prompt."""

import re

from cavemem.plugin import authors
from cavemem.plugin.events import Event, approved_plan

_REQUEST_HEADING = r"(?m)^## My request(?: for Codex)?:"  # the context comes before it
_FILES_HEADING = "# Files mentioned by the user:"
_COMMENT_SECTIONS = r"(?ms)^# [\w ]{0,40}comments:$(.*?)(?=^# [^\n]{1,80}:$|^<[\w-]+-context|\Z)"
_PLAN_OPENING = "PLEASE IMPLEMENT THIS PLAN:"
_WRAPPERS = (
    "environment_context|turn_aborted|user_action|hook_prompt|codex_internal_context|skill"
    "|user_shell_command|in-app-browser-context"
)
_MEMORY_AGENT = "## Memory Writing Agent"


def attributed(prompt: Event) -> Event:
    if prompt.text.lstrip().startswith(_MEMORY_AGENT):
        return prompt._replace(author="program")
    typed = prompt.text
    if typed.lstrip().startswith(("# ", "<")):
        typed = _without_context(typed) or authors.without_blocks(typed, _WRAPPERS)
    return authors.with_author(authors.typed_only(prompt, typed.strip() and typed))


def request(prompt: Event) -> Event:
    prompt = attributed(prompt._replace(kind="prompt"))
    if not prompt.text:
        return prompt._replace(kind="alive")
    if prompt.text.startswith(_PLAN_OPENING):
        plan = approved_plan(prompt.text.removeprefix(_PLAN_OPENING))
        return prompt._replace(kind="tool", text="", tool=plan)
    return prompt


def _without_context(text: str) -> str:
    """Empty if it has no such context, and blank if it has nothing else."""
    *before, typed = re.split(_REQUEST_HEADING, text)
    if not before:
        return ""
    context = "".join(before)
    files = context.partition(_FILES_HEADING)[2].partition("\n# ")[0].splitlines()
    attached = [f"[attached] {line[3:]}" for line in files if line.startswith("## ")]
    comments = [
        _comment(block)
        for section in re.findall(_COMMENT_SECTIONS, context)
        for block in re.split(r"(?m)^## (?:User )?Comment \d+$", section)
    ]
    return "\n".join(filter(None, [typed.strip(), *comments, *attached])) or " "


def _comment(block: str) -> str:
    """The words, after the place that they are about."""
    about, *words = re.split(r"(?m)^Comment:", block, maxsplit=1)
    fields = dict(re.findall(r"(?m)^(File|Lines?|Page URL): (.+)", about))
    place = ":".join(filter(None, map(fields.get, ("File", "Lines", "Line"))))
    place = fields.get("Page URL") or place
    said = "".join(words).strip()
    return f"{place}: {said}" if place and said else said
