"""The cavemem adapter for Cursor."""
