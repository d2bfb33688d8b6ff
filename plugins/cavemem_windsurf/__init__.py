"""The cavemem adapter for Windsurf."""
