import os

import pytest

from support.postgres import Team, postgres, programs


@pytest.fixture(scope="module")
def server():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with postgres() as running:
        yield running


@pytest.fixture
def team(server, tmp_path):
    return Team(server, tmp_path)
