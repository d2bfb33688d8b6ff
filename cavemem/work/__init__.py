"""The state of the work: what was asked, decided, changed and checked, and which task is open."""
