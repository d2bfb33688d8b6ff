"""The SQLite store and its spool. All of cavemem's SQLite queries are in this package."""

from cavemem.store.core import Store

__all__ = ["Store"]
