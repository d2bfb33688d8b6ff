"""The cavemem adapter for the Codex CLI."""
