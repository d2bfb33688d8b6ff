"""The cavemem adapter for the Gemini CLI."""
