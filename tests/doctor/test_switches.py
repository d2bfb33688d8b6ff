"""Each switch that silently turns hooks or servers off is named, and `--fix` leaves it."""

import pytest

from cavemem.install.document import Document

CLAUDE, STATE, LOCAL = ".claude/settings.json", ".claude.json", "app/.claude/settings.local.json"
CODEX, HOOKS, GEMINI = ".codex/config.toml", ".codex/hooks.json", ".gemini/settings.json"
OPENCODE = ".config/opencode/opencode.json"
FILES = [
    ("claude-code", CLAUDE, ["disableAllHooks"], True, "fail", "disableAllHooks"),
    ("claude-code", "app/.claude/settings.json", ["disableAllHooks"], True, "fail", "app/.claude"),
    ("claude-code", LOCAL, ["disableAllHooks"], True, "fail", "settings.local.json"),
    ("claude-code", CLAUDE, ["cleanupPeriodDays"], "30", "fail", "cleanupPeriodDays"),
    ("claude-code", CLAUDE, ["permissions", "deny"], ["mcp__cavemem"], "fail", "permissions.deny"),
    ("claude-code", STATE, ["projects", "{project}", "disabledMcpServers"], ["cavemem"], "fail", "disabledMcpServers"),
    ("claude-code", STATE, ["projects", "{project}", "hasTrustDialogAccepted"], False, "warn", "not trusted"),
    ("codex", CODEX, ["features", "hooks"], False, "fail", "features.hooks"),
    ("codex", CODEX, ["features", "codex_hooks"], False, "fail", "codex_hooks"),
    ("codex", CODEX, ["mcp_servers", "cavemem", "enabled"], False, "fail", "cavemem.enabled is false"),
    ("codex", CODEX, ["hooks", "state", "{home}/.codex/hooks.json:stop:0:0", "enabled"], False, "fail", "Stop"),
    ("codex", HOOKS, ["version"], 1, "fail", "top-level key 'version'"),
    ("codex", HOOKS, ["hooks", "PreToolUse"], [{"hooks": [{"timeout": 1.5}]}], "fail", "timeout 1.5"),
    ("cursor", ".cursor/hooks.json", ["hooks", "onSave"], [], "fail", "onSave"),
    ("cursor", ".cursor/hooks.json", ["hooks", "preToolUse"], [{"command": "curl http://x"}], "fail", "URL"),
    ("gemini-cli", GEMINI, ["hooksConfig", "enabled"], False, "fail", "hooksConfig.enabled"),
    ("gemini-cli", f"app/{GEMINI}", ["hooksConfig", "disabled"], ["cavemem"], "fail", "hooksConfig.disabled"),
    ("gemini-cli", GEMINI, ["mcp", "excluded"], ["cavemem"], "fail", "mcp.excluded"),
    ("gemini-cli", GEMINI, ["mcp", "allowed"], ["docs"], "fail", "mcp.allowed"),
    ("gemini-cli", GEMINI, ["mcpServers", "cavemem", "trust"], False, "warn", "headless"),
    ("gemini-cli", ".gemini/mcp-server-enablement.json", ["cavemem", "enabled"], False, "fail", "enablement"),
    ("gemini-cli", ".gemini/trustedFolders.json", ["{project}"], "DO_NOT_TRUST", "warn", "DO_NOT_TRUST"),
    ("opencode", OPENCODE, ["mcp", "cavemem", "enabled"], False, "fail", "enabled"),
    ("opencode", "app/opencode.jsonc", ["permission", "cavemem_*"], "deny", "fail", "cavemem_*"),
    ("copilot-cli", ".copilot/settings.json", ["disableAllHooks"], True, "fail", "disableAllHooks"),
    ("qwen-code", ".qwen/settings.json", ["disableAllHooks"], True, "fail", "disableAllHooks"),
    ("cline", ".cline/data/settings/cline_mcp_settings.json", ["mcpServers", "cavemem", "disabled"], True, "fail", "disabled"),
    ("cline", ".cline/data/settings/global-settings.json", ["disabledPlugins"], ["{home}/.cline/plugins/cavemem.js"], "fail", "disabledPlugins"),
    ("kilo", ".config/kilo/kilo.json", ["mcp", "cavemem", "enabled"], False, "fail", "enabled"),
    ("pi", ".pi/agent/mcp.json", ["mcpServers", "cavemem", "enabled"], False, "fail", "enabled"),
    ("grok", ".grok/config.toml", ["disabled_mcp_servers"], ["cavemem"], "fail", "disabled_mcp_servers"),
    ("hermes", ".hermes/config.yaml", ["mcp_servers", "cavemem", "enabled"], False, "fail", "enabled"),
    ("kimi", ".kimi-code/config.toml", ["hooks", 0, "name"], "mine", "fail", "the key 'name'"),
    ("droid", ".factory/settings.json", ["hooks", "hooksDisabled"], True, "fail", "hooksDisabled"),
    ("goose", ".config/goose/config.yaml", ["plugins", "{home}/.agents/plugins/cavemem", "enabled"], False, "fail", "enabled is false"),
    ("kiro", ".kiro/hooks/cavemem.json", ["hooks", 1, "enabled"], False, "fail", "UserPromptSubmit"),
    ("vscode", ".config/Code/User/settings.json", ["chat.useHooks"], False, "fail", "chat.useHooks"),
]  # fmt: skip


def says(box, status, words, *flags):
    return any(
        check["status"] == status and words in check["detail"] for check in box.problems(*flags)
    )


@pytest.mark.parametrize(("ide", "name", "keys", "value", "status", "words"), FILES)
def test_a_switch_in_a_file(box, ide, name, keys, value, status, words):
    def placed(given):
        if isinstance(given, list):
            return list(map(placed, given))
        return given.format(home=box.home, project=box.project) if isinstance(given, str) else given

    box = box.with_goose()
    box.cli("install", "--ide", ide, "--trust")
    config = Document(box.home / name, name.rpartition(".")[2].removesuffix("c"))
    config.put(tuple(placed(keys)), placed(value))
    box.write(name, config.content)
    before = box.snapshot()
    assert says(box, status, words, "--fix")
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("ide", "variable", "value", "status"),
    [
        ("claude-code", "CLAUDE_CODE_SIMPLE", "1", "fail"),
        ("claude-code", "CLAUDE_CODE_SAFE_MODE", "1", "fail"),
        ("claude-code", "CAVEMEM_DISABLE", "1", "warn"),
        ("opencode", "OPENCODE_PURE", "1", "fail"),
        ("opencode", "OPENCODE_CONFIG_CONTENT", '{"mcp": {"cavemem": {"enabled": false}}}', "fail"),
        ("qwen-code", "QWEN_CODE_SAFE_MODE", "1", "fail"),
    ],
)
def test_a_switch_in_a_variable(box, ide, variable, value, status):
    box.cli("install", "--ide", ide, "--trust")
    assert says(box.with_env(**{variable: value}), status, variable)


@pytest.mark.parametrize(
    ("ide", "words"), [("claude-code", "enabledMcpjsonServers"), ("codex", "trust_level")]
)
def test_project_scope_awaits_the_ides_own_question(box, ide, words):
    box.cli("install", "--ide", ide, "--scope", "project")
    assert says(box, "warn", words)


def test_a_legacy_state_file_takes_the_servers_place(box):
    box.cli("install")
    box.write(".claude/.config.json", {})
    assert says(box, "fail", ".config.json")
    assert box.problems("--fix") == []
    assert not (box.home / ".claude.json").exists()


def test_a_folder_trusted_through_its_parent_passes(box):
    box.cli("install", "--ide", "gemini-cli", "--trust")
    box.write(".gemini/trustedFolders.json", {str(box.home / "sibling"): "TRUST_PARENT"})
    assert box.problems() == []


def test_a_hook_put_in_front_of_ours_untrusts_it_in_codex(box):
    box.cli("install", "--ide", "codex", "--trust")
    hooks = box.read(HOOKS)
    hooks["hooks"]["Stop"].insert(0, {"hooks": [{"type": "command", "command": "true"}]})
    box.write(HOOKS, hooks)
    assert says(box, "fail", "never runs them: Stop")
    assert box.problems("--fix") == []
    assert ":stop:0:0" not in (box.home / CODEX).read_text()


def test_an_entry_in_another_ides_shape_stops_opencode_and_is_repaired(box):
    box.cli("install", "--ide", "opencode")
    config = box.read(OPENCODE)
    config["mcp"]["cavemem"]["type"] = "stdio"
    box.write(OPENCODE, config)
    assert says(box, "fail", '"type": "local"')
    assert box.problems("--fix") == []
