"""The hook process: it reads one payload, stores its events, and replies to the IDE."""
