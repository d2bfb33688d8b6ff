"""Turning what adapters declare into edits of config files, and back."""
