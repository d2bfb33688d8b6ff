"""A real IDE is killed in one home, and a real IDE in another home carries on through PostgreSQL."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from rig import DRIVERS
from rig.cutting_off import REMARK, REQUEST, TOLD, cut_off_work
from rig.model import Kill, Say
from support.postgres import REMOTE, Team, pgbouncer, postgres, sync
from support.sandbox import Sandbox, eventually

pytestmark = pytest.mark.ide


def another_home(box, name):
    """Its checkout is at another path, and has none of the work."""
    other = Sandbox.create(box.home.parent / name, has_processes=True).repository("src/shop")
    return replace(other, extra_env=box.extra_env)


def first_request(box, ide):
    return DRIVERS[ide].run(box, "continue", [Say("Finished.")]).first_request


@pytest.mark.parametrize(
    ("pooled", "writer", "reader"),
    [(False, "claude-code", "codex"), (True, "codex", "claude-code")],
)
def test_a_task_reaches_the_laptop_and_a_colleague_only_once_shared(box, pooled, writer, reader):
    desk, laptop, bob = box, another_home(box, "laptop"), another_home(box, "bob")
    with postgres() as server, pgbouncer(server) if pooled else nullcontext() as port:
        team = Team(server, box.home.parent, port)
        for machine, member in ((desk, "alice"), (laptop, "alice"), (bob, "bob")):
            team.add(member)
            machine.git("remote", "add", "origin", REMOTE)
            machine.cli("install", "--ide", writer if machine is desk else reader, "--trust")
            machine.cli("team", "join", team.urls[member])
            machine.cli("team", "mirror", "on", "--yes")

        # Nobody runs a command at the desk: the worker sends it all.
        desk.configure(machineName="desk", embedding={"autoStart": True, "provider": "none"})
        try:
            cut_off_work(desk, writer, Kill)
            eventually(lambda: all(told in team.everything() for told in (REMARK, "2.67 != 2.68")))
        finally:
            desk.cli("stop")
        sync(laptop, bob)
        request = first_request(laptop, reader)
        assert [told for told in TOLD if told not in request] == []
        assert "on the machine desk" in request
        assert "Not in this checkout" in request

        assert team.everything("bob") == ""
        assert REQUEST not in first_request(bob, reader)
        desk.cli("team", "share", "--task", "--yes")
        sync(bob)
        request = first_request(bob, reader)
        assert [told for told in TOLD if told not in request] == ["2.67 != 2.68"]  # tool output
        assert f"shared by your colleague {team.name('alice')}" in request
        assert "2.67 != 2.68" not in team.everything("bob")
    assert desk.log() + laptop.log() + bob.log() == ""
