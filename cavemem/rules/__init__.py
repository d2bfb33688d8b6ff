"""The rules that the user states outright."""
