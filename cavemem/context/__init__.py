"""What is said to a model: briefings, hints and summaries."""
