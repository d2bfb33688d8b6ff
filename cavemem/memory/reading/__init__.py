"""Finding and presenting what is stored."""
