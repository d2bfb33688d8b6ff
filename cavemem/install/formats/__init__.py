"""Editing config text by splicing it. Each module here is a `base.Format`."""
