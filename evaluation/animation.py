"""The README's animation, and the picture on the reference page.

python evaluation/animation.py
"""

from figures import DOCS

from gofish_env import arena_game
from gofish_env.core.display.animation import save_gif
from gofish_env.core.files import replacing
from gofish_env.core.record import positions
from gofish_env.go_fish.picture import draw_scene
from gofish_env.go_fish.scene import Scene

if __name__ == "__main__":
    game, players = arena_game("champion", ["memory", "discreet", "greedy"], games=1, seed=3)
    games = list(positions(game))
    scenes = [Scene.of(each, None, players, face_up=True) for each in games[:30]]
    save_gif(scenes, DOCS / "images" / "game.gif")
    with replacing(DOCS / "images" / "table.png") as file:
        draw_scene(Scene.of(games[24], 0)).save(file, "PNG", optimize=True)
