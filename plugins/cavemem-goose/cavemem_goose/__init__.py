"""The cavemem adapter for Goose."""
