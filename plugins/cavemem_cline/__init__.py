"""The cavemem adapter for Cline."""
