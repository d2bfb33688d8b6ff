"""Language and embedding models. The built-in ones register as any plugin does."""
