"""Saving, correcting and reviewing what people and agents write down."""
