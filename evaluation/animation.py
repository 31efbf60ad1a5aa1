"""The README's animation, and the picture on the reference page.

python evaluation/animation.py
"""

from figures import DOCS

from gofish_env import arena_game
from gofish_env.display.animation import save_gif
from gofish_env.display.picture import draw_scene
from gofish_env.display.scene import Scene
from gofish_env.files import replacing
from gofish_env.game.record import positions

if __name__ == "__main__":
    game, players = arena_game("champion", ["memory", "discreet", "greedy"], games=1, seed=3)
    games = list(positions(game))
    scenes = [Scene.of(each, None, players, face_up=True) for each in games[:30]]
    save_gif(scenes, DOCS / "images" / "game.gif")
    with replacing(DOCS / "images" / "table.png") as file:
        draw_scene(Scene.of(games[24], 0)).save(file, "PNG", optimize=True)
