"""The background process that does slow work."""
