"""The `Destination` that importers are given."""

from cavemem.transfer.merge import Merger, Row
from cavemem.transfer.sink import Sink


class SinkDestination:
    def __init__(self, sink: Sink) -> None:
        self.sink = sink  # our own importers write through it, to keep more than an export can say
        self._merger = Merger(sink)
        self._rows = 0

    def take(self, row: Row) -> None:
        self._rows += 1
        try:
            self._merger.take(row)
        except ValueError as error:
            self.skip(f"entry {self._rows}: {error}")

    def skip(self, problem: str) -> None:
        self.sink.report.skip(problem)

    def finish(self) -> None:
        self._merger.finish()
