import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

import gofish_env
from gofish_env import Rules
from gofish_env.engine.record import positions
from gofish_env.go_fish.picture import draw_scene
from gofish_env.go_fish.scene import Scene
from gofish_env.text.animation import save_gif
from gofish_env.text.canvas import HEIGHT, WIDTH
from tests.support import TABLES, TWO, A, K, played, position


def test_text_shows_one_hand_the_last_ask_and_whose_turn_it_is():
    game = position("A A 2", "A A K", "3 4 5")
    env = gofish_env.env(rules=game.rules, render_mode="ansi")
    env.reset(options={"deck": game.deck})
    env.step(A)
    assert env.render() == (
        "Player 0 asks Player 1 for aces, and gets 2.\n"
        "Player 0 lays down a book of aces.\n"
        "> 0 Player 0  1 card    1 book (A)\n"
        "      hand: 2\n"
        "  1 Player 1  1 card    0 books\n"
        "  2 Player 2  3 cards   0 books\n"
        "  Pond: 43 cards\n"
        "Player 0 to ask.\n"
    )


def test_human_mode_prints_by_itself(capsys):
    gym.make("GoFish-v0", render_mode="human").reset(seed=0)
    assert capsys.readouterr().out.count("hand:") == 1


def test_in_pairs_a_scene_knows_who_laid_each_book_of_a_rank():
    game = position("A A 2 2 3", "A A K K 4", book_size=2)
    assert Scene(game, 0).books == [[A, TWO], [A, K]]


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_every_table_can_be_drawn_from_deal_to_end(preset, players):
    games = list(positions(played(Rules.preset(preset, players))))
    face_up = Scene(games[0], None, face_up=True)
    scenes = [Scene(games[0], 0), face_up, Scene(games[-1], players - 1)]
    assert len({draw_scene(scene).tobytes() for scene in scenes}) == 3


def test_a_vector_env_draws_each_of_its_games():
    envs = gym.make_vec("GoFish-v0", 2, render_mode="rgb_array")
    envs.reset(seed=[0, 1])
    single = gym.make("GoFish-v0", render_mode="rgb_array")
    single.reset(seed=1)
    frames = envs.render()
    assert frames[0].shape == (HEIGHT, WIDTH, 3) and np.array_equal(frames[1], single.render())


def test_a_gif_shows_each_position_in_turn(tmp_path):
    scenes = [Scene(game, 0) for game in positions(played(Rules(), asks=4))]
    save_gif(scenes, tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (5, 0)
        for number, scene in enumerate(scenes):
            gif.seek(number)
            error = np.array(gif.convert("RGB"), int) - np.array(draw_scene(scene))
            assert np.abs(error).max() < 48
            assert gif.info["duration"] == (3600 if number == 4 else 1200)


def test_a_scene_for_no_seat_shows_no_hand():
    assert Scene(played(Rules(3), asks=4), None).hands == [None, None, None]
