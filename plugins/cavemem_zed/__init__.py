"""The cavemem adapter for Zed."""
