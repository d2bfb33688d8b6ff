import pytest

from forgetting.interleaving import Game
from support.sandbox import Sandbox

pytestmark = pytest.mark.real


@pytest.mark.parametrize("seed", range(3))
def test_forgotten_words_are_in_no_file_and_all_else_is_still_there(tmp_path, seed):
    game = Game([Sandbox.create(tmp_path / name) for name in ("desk", "laptop")], seed)
    game.play(120)
    assert game.check()
