"""The conformance kit for adapters. See docs/tutorial.md."""

from cavemem.testing.bench import Bench
from cavemem.testing.conformance import Conformance

__all__ = ["Bench", "Conformance"]
