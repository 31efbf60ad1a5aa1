"""The scripted bots' ways to play: a file for each, and a line in STYLES.

A style's compiled `score` rates one legal ask, and its bot plays one of the best at random.
"""

from gofish_env.go_fish.bots.styles import (
    belief,
    discreet,
    greedy,
    hoarder,
    memory,
    random,
    scout,
    stubborn,
)

STYLES = {
    "random": random.STYLE,
    "greedy": greedy.STYLE,
    "memory": memory.STYLE,
    "belief": belief.STYLE,
    "discreet": discreet.STYLE,
    "hoarder": hoarder.STYLE,
    "scout": scout.STYLE,
    "stubborn": stubborn.STYLE,
}
