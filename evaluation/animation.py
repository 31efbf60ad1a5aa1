"""The README's animation, and a picture of each game.

python evaluation/animation.py
"""

from figures import DOCS

from gofish_env import arena_game
from gofish_env.engine.record import positions
from gofish_env.storage.files import replacing
from gofish_env.text.animation import save_gif
from gofish_env.text.wording import wording

if __name__ == "__main__":
    game, players = arena_game("champion-v0", ["memory", "discreet", "greedy"], games=1, seed=3)
    games, scene = list(positions(game)), wording(game.rules).scene
    scenes = [scene(each, None, players, face_up=True) for each in games[:30]]
    save_gif(scenes, DOCS / "images" / "game.gif")
    teams = list(positions(arena_game("belief", "belief", games=1, rules="literature").game))
    for name, shown in ("table", games[24]), ("literature", teams[2 * len(teams) // 3]):
        words = wording(shown.rules)
        with replacing(DOCS / "images" / f"{name}.png") as file:
            words.draw(words.scene(shown, 0)).save(file, "PNG", optimize=True)
