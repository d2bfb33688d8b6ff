"""Drives the real IDEs, headless, against a scripted model on loopback."""
