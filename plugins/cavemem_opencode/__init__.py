"""The cavemem adapter for OpenCode."""
