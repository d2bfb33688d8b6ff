"""The gate that all text passes before it is written anywhere."""
