"""Every setting: its default, what it accepts and what it means."""

from collections.abc import Callable
from typing import Any

Rule = tuple[str, Callable[[Any], bool]]  # what is accepted, in words and as a test


def _one_of(*choices: str) -> Rule:
    return "one of " + ", ".join(choices), lambda value: value in choices


def _whole(low: int, high: int = 10**12) -> Rule:
    words = f"a whole number from {low}" + (f" to {high}" if high < 10**12 else "")
    return words, lambda value: type(value) is int and low <= value <= high


TEXT: Rule = "text", lambda value: isinstance(value, str)
SWITCH: Rule = "true or false", lambda value: isinstance(value, bool)
_SHARE: Rule = "a number from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1
_LIST: Rule = (
    'a list of texts, such as ["a", "b"]',
    lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
)


def _are_patterns(value: Any) -> bool:
    from cavemem.base.patterns import is_usable  # few users have any

    return _LIST[1](value) and all(map(is_usable, value))


_PATTERNS: Rule = (
    "a list of regular expressions; none may match an empty text or nest repeats, as (a+)+ does",
    _are_patterns,
)


def _is_an_address(value: Any) -> bool:
    if not isinstance(value, str) or " " in value:
        return False
    scheme, _, rest = value.partition("://")
    return not value or (scheme in ("http", "https") and rest[:1] not in "/:?#")


_URL: Rule = "an http:// or https:// address", _is_an_address
SECRET_FILES = (
    "**/.env*", "**/*.env", "**/*.env.local", "**/.dev.vars*", "**/.flaskenv", "**/*.pem", "**/*.key",
    "**/*.p12", "**/*.pfx", "**/*.ppk", "**/*.jks", "**/*.keystore", "**/id_rsa*", "**/id_dsa*",
    "**/id_ecdsa*", "**/id_ed25519*", "**/.netrc", "**/_netrc", "**/.pgpass", "**/.git-credentials",
    "**/.vault-token", "**/.aws/credentials",
)  # fmt: skip
_BUILT_IN: Rule = (
    f"a list of built-in patterns, which are {', '.join(f'`{one}`' for one in SECRET_FILES)}",
    lambda value: _LIST[1](value) and set(value) <= set(SECRET_FILES),
)

SPECS: dict[str, tuple[Any, Rule, str]] = {
    "dataDir": ("~/.cavemem", TEXT, "Folder of the database; the default follows CAVEMEM_HOME."),
    "workerPort": (37777, _whole(1, 65535), "The viewer's port on 127.0.0.1."),
    "machineName": ("", TEXT, "This machine's name in hand-offs on others; empty means its host name."),
    "logLevel": ("info", _one_of("debug", "info", "warn", "error"), "The lowest level that is logged."),
    "compression.intensity": (
        "full", _one_of("lite", "full", "ultra"), "How hard text is compressed for a model."),
    "compression.expandForModel": (False, SWITCH, "Send recall hits uncompressed."),
    "embedding.provider": ("local", TEXT, "Source of vectors: local, ollama, openai or none."),
    "embedding.model": ("", TEXT, "Embedding model; empty means the provider's default."),
    "embedding.endpoint": ("", _URL, "Address of the embedding service."),
    "embedding.apiKey": ("", TEXT, "Key of the embedding service; never shown."),
    "embedding.batchSize": (16, _whole(1, 2048), "Records embedded at a time."),
    "embedding.autoStart": (True, SWITCH, "Start the worker when there is work."),
    "embedding.idleShutdownMs": (600_000, _whole(1), "The worker exits after this long idle."),
    "search.alpha": (0.4, _SHARE, "Weight of vectors in search: 0 keyword only, 1 vectors only."),
    "search.defaultLimit": (10, _whole(1), "Hits returned when no limit is given."),
    "privacy.excludePatterns": ([], _LIST, "Files whose content is never stored, besides the built-in ones."),
    "privacy.dropBuiltInPatterns": ([], _BUILT_IN, "Built-in patterns that are not to be excluded."),
    "privacy.redactSecrets": (True, SWITCH, "Mask keys, tokens and passwords before storing."),
    "privacy.secretPatterns": ([], _PATTERNS, "Your own patterns of secrets, which are masked too."),
    "llm.provider": ("none", TEXT, "Language model: none, claude-code, zhipu, deepseek, openai or ollama."),
    "llm.model": ("", TEXT, "Language model's name; empty means the provider's default."),
    "llm.endpoint": ("", _URL, "Address of the language model's service."),
    "llm.apiKey": ("", TEXT, "Key of the language model's service; never shown."),
    "context.briefing": (True, SWITCH, "Brief each new session on earlier work."),
    "context.briefingTokens": (600, _whole(150), "Size of the briefing, in estimated tokens."),
    "context.ruleTokens": (1000, _whole(100), "Size of the rules in a briefing, in estimated tokens."),
    "context.card": (True, SWITCH, "Put the project card into the briefing."),
    "context.agentNotes": (True, SWITCH, "Read agents' own memory files, and brief the others on them."),
    "context.handoff": (True, SWITCH, "Hand an unfinished task over to the next session."),
    "context.handoffTokens": (2000, _whole(150), "Size of that hand-off, in estimated tokens."),
    "context.promptRecall": (True, SWITCH, "Add matching memories to a prompt."),
    "context.promptNotes": (True, SWITCH, "Of those memories, add the saved notes."),
    "context.relatedTasks": (True, SWITCH, "Of those memories, add the earlier tasks."),
    "context.fileNotes": (True, SWITCH, "When a file is first read or edited, add the notes that name it."),
    "context.recallTokens": (300, _whole(100), "Size of those additions, in estimated tokens."),
    "context.catchUp": (True, SWITCH, "With a prompt, say what other sessions have done meanwhile."),
    "context.overlap": (True, SWITCH, "Say when another running session has just changed a file."),
    "context.errorFixes": (True, SWITCH, "When an error repeats, say what fixed it before."),
    "capture.enabled": (True, SWITCH, "Capture and inject in projects that neither list names."),
    "capture.excludeProjects": ([], _LIST, "Projects to leave alone: names, folders or globs."),
    "capture.includeProjects": ([], _LIST, "Projects to capture even if capture.enabled is false."),
    "retention.maxAgeDays": (0, _whole(0), "Prune captured records older than this; 0 keeps all."),
    "retention.maxRecords": (0, _whole(0), "Captured records kept per project; 0 keeps all."),
    "retention.maxDecisions": (0, _whole(0), "Decisions kept per project; 0 keeps all."),
    "retention.maxDiscoveries": (0, _whole(0), "Discoveries kept per project; 0 keeps all."),
    "team.shareProjects": ([], _LIST, "Projects whose confirmed knowledge is shared automatically."),
}  # fmt: skip

SECRET_KEYS = ("embedding.apiKey", "llm.apiKey")
