"""The cavemem adapter for Claude Code."""
