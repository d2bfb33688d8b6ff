"""Deleting and masking what is stored, in every place that holds it."""
