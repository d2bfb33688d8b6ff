import pytest

from faults.machines import Game
from forgetting import interleaving

pytestmark = pytest.mark.real


@pytest.mark.parametrize("seed", range(2))
def test_all_end_equal_with_nothing_doubled_and_nothing_forgotten_back(team, seed):
    game = Game(team, seed)
    game.play(150)
    game.settle(by_server=seed % 2)
    assert game.kills


def test_each_kind_of_forget_reaches_the_other_machine_and_the_server(team):
    game = interleaving.Game([team.mirroring("alice", name) for name in ("desk", "laptop")], seed=0)
    game.play(150)
    forgotten = game.check()
    assert game.forgets == {"record", "matching", "session", "project"}
    assert not [word for word in forgotten if word in team.everything()]
