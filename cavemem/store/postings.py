"""The rows of the keyword index that match, within a scope."""

import json

from cavemem.store.database import Queries
from cavemem.store.index import JOIN_RECORDS
from cavemem.store.scope import Scope


class Postings(Queries):
    def matching(self, expression: str, scope: Scope, limit: int) -> list[int]:
        """The newest rows that match an FTS5 expression, up to `limit` for each range of rows."""
        filters, values = scope.conditions()
        join = JOIN_RECORDS if filters else ""
        query = f"""SELECT json_group_array(number) FROM (
            SELECT words.rowid AS number FROM words {join}
            WHERE words MATCH ? AND words.rowid BETWEEN ? AND ? {filters}
            ORDER BY words.rowid DESC LIMIT ?)"""
        found: list[int] = []
        for low, high in scope.row_ranges():
            found += json.loads(self._db.value(query, (expression, low, high, *values, limit)))
        return found
