"""The viewer, and the REST API under it."""
