"""The SQLite store, its spool, and all of the SQL that writes."""
