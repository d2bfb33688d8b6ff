"""The cavemem adapter for Continue."""
