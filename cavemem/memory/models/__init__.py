"""What embedding models and language models add."""
