"""What a project's history teaches: its card, and the lessons that a model finds."""
