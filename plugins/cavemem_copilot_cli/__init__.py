"""The cavemem adapter for the GitHub Copilot CLI."""
