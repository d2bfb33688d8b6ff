"""Bringing memory in from files, and writing it out."""
