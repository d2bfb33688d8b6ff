"""Turning an adapter's event into a redacted draft, for hooks and transcripts alike."""
