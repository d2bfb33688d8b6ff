"""Claude Code's hook payloads."""

from collections.abc import Iterator, Mapping

from cavemem.plugin import authors
from cavemem.plugin.events import (
    ContextRules,
    Event,
    OtherIde,
    Payload,
    additional_context,
    approved_plan,
    loaded_later,
    string,
    usual_event,
)
from cavemem_claude_code.tools import tool_call

CONTEXT = ContextRules(("SessionStart",), ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure"))
encode = additional_context
follow = loaded_later("cavemem_claude_code.transcripts", "follow")

NOTIFICATION = "notification"  # the id of each, since it can come twice; its text tells it apart
_PLAN_OPENING = "Implement the following plan:"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"
# Tags that Claude Code itself puts into a prompt. Any other tag is the user's.
_WRAPPERS = (
    "system-reminder|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)"
    "|command-(?:name|message|args)|ide_(?:opened_file|selection|diagnostics)"
    "|user-prompt-submit-hook|system_instruction|system-instruction"
)
_NOTICES = (
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "UserPromptSubmit operation blocked by hook:",
    "Another Claude session sent a message",
    "<channel source=",
    # These follow a notification. Format 2 stored them without it.
    "Read the output file to retrieve the result:",
    "Full transcript available at:",
)
# claude-mem has a second Claude Code watch each session.
_OBSERVER_OPENINGS = (
    "You are a Claude-Mem",
    "Hello memory agent",
    "<observed_from_primary_session>",
)
_OBSERVER_FOLDER = "/.claude-mem/observer-sessions"
# Other programs run Claude Code's hooks and plugins. Claude Code itself sends none of these.
_FOREIGN_FIELDS = {
    "timestamp",
    "sessionId",
    "hookEventName",
    "cursor_version",
    "turn_id",
    "client_type",
}
_FOREIGN_VARIABLES = ("DEVIN_PROJECT_DIR", "FACTORY_PROJECT_DIR", "GROK_HOOK_EVENT", "PLUGIN_ROOT")


def decode(name: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Event]:
    is_foreign = not _FOREIGN_FIELDS.isdisjoint(payload) or any(map(env.get, _FOREIGN_VARIABLES))
    if is_foreign and not _has_own_transcript(payload):
        raise OtherIde("devin" if "DEVIN_PROJECT_DIR" in env else "", name)
    event = usual_event(name, payload, tool_call)
    event = event._replace(launch_folder=env.get("CLAUDE_PROJECT_DIR", ""))
    if is_an_observers(event.cwd):
        yield event._replace(author="program")
    elif event.kind == "prompt":
        yield request(attributed(event))
    elif event.kind == "summary":
        yield event._replace(text=summary(event.text))
    elif name != "SubagentStop":
        yield event
    elif event.agent:  # without a type it is the compaction, which PostCompact reports
        yield event._replace(id=string(payload, "agent_id"))


def _has_own_transcript(payload: Payload) -> bool:
    """Variables are inherited from an outer agent, and later versions may add fields."""
    parts = string(payload, "transcript_path").replace("\\", "/").split("/")
    is_named_so = parts[-1] == string(payload, "session_id") + ".jsonl"
    return is_named_so and parts[-3:-2] == ["projects"]


def is_an_observers(folder: str) -> bool:
    return folder.replace("\\", "/").endswith(_OBSERVER_FOLDER)


def attributed(prompt: Event) -> Event:
    prompt = authors.typed_only(prompt, typed(prompt.text))
    if prompt.text.lstrip().startswith(_OBSERVER_OPENINGS) or is_an_observers(prompt.cwd):
        return prompt._replace(author="program")
    if prompt.text.startswith("<task-notification>"):
        prompt = prompt._replace(id=NOTIFICATION)
    return authors.with_author(authors.by_the_ide(prompt, _NOTICES))


def request(prompt: Event) -> Event:
    """After plan mode, Claude Code may start anew and send the approved plan as the prompt."""
    if not prompt.text:
        return prompt._replace(kind="alive")
    if prompt.author != "user" or not prompt.text.startswith(_PLAN_OPENING):
        return prompt
    plan = prompt.text.removeprefix(_PLAN_OPENING).partition(_PLAN_CLOSING)[0]
    return prompt._replace(kind="tool", text="", tool=approved_plan(plan))


def typed(prompt: str) -> str:
    """The prompt without the blocks that the IDE has put around it."""
    return authors.without_blocks(prompt, _WRAPPERS)


def summary(text: str) -> str:
    """Without the model's scratch analysis, which comes first."""
    return text.rpartition("<summary>")[2].partition("</summary>")[0].strip()
