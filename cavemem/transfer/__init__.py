"""Moving memory between stores. Export, import and `init` all pass the same rows."""
