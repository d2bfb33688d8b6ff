"""Paths, settings, project identity and logging. Standard library only."""
