"""The conformance kit for adapters. See docs/writing-an-adapter.md."""

from cavemem.testing.bench import Bench
from cavemem.testing.conformance import Conformance

__all__ = ["Bench", "Conformance"]
