import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from support.programs import MISSING
from support.sandbox import Sandbox

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=30, **_COMMON)
settings.register_profile("all", derandomize=True, max_examples=120, **_COMMON)
settings.register_profile("long", max_examples=3000, **_COMMON)
settings.load_profile(os.environ.get("FUZZ", "quick"))

_RUN_PROCESSES = (
    "test_each_declared_hook_is_in_the_file_and_runs",
    "test_the_events_module_is_light",
)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Code that runs inside the test process must not find the real home either."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "dev home"))
    for name in [name for name in os.environ if name.startswith("CAVEMEM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def box(request, tmp_path):
    is_real = request.node.get_closest_marker("real") is not None
    made = Sandbox.create(tmp_path, has_processes=is_real)
    yield made
    if (made.data / "worker").exists():
        made.cli("stop")


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())]
    missing = Counter(reason.partition(MISSING)[2] for reason in reasons if MISSING in reason)
    if missing:
        terminalreporter.section("To run the tests that were skipped, install")
    for what, count in sorted(missing.items()):
        terminalreporter.line(f"{what}: {count} skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what cannot be marked where it is written: fixtures, and the adapters' shared tests."""
    for item in items:
        if item.name in _RUN_PROCESSES or "powershell" in item.fixturenames:
            item.add_marker("real")
