"""Drives the real IDEs, headless, against a scripted model on loopback."""

from rig import claude_code, codex, copilot_cli, gemini_cli, opencode, qwen_code

DRIVERS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "opencode": opencode,
    "copilot-cli": copilot_cli,
    "qwen-code": qwen_code,
}
