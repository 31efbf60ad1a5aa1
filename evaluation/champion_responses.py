"""What trained responses win against the bots. Name one part, or none for both.

python evaluation/champion_responses.py [exploit] [trade]

It takes about two hours on one core. Finished work is kept in runs/responses, and not done again.
"""

import sys
from pathlib import Path

from figures import CHAMPIONS_SEED, DOCS, ROOT, markdown, publish, share
from matplotlib.figure import Figure

from gofish_env import Result, Rules, evaluate, load_policy, load_results, save_results
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.network.learning import LEARNING
from gofish_env.go_fish.scoring import SUITE
from gofish_env.learn import Config, train
from gofish_env.learn.best_response import ResponseSearch
from gofish_env.nets.runner import SavedNetwork
from gofish_env.storage.files import replacing

KEPT = ROOT / "runs" / "responses"
# (steps, seeds, games). The second is what `gofish exploit` does by default.
LONG, DEFAULT = (20_000_000, 3, 40_000), (3_000_000, 3, 20_000)
FOR_THE_PLOT = 2_000_000, 2, 10_000
# The low learning rate and large batches that the champion ended with, which keep its polish.
FINE = {**LEARNING.responses[1], "learning_rate": 8e-4, "entropy": 0.008, "num_games": 4096}
# Short two-player runs of the champion's design, by the share of their games against `memory`.
CANDIDATES = {
    "0%": {"self": 1.0},
    "40%": {"self": 0.6, "memory": 0.4},
    "80%": {"self": 0.2, "memory": 0.8},
    "100%": {"memory": 1.0},
}


def response_to(policy: str, steps: int, seeds: int, games: int, fine: bool = False) -> Result:
    path = KEPT / f"{Path(policy).stem}-{steps}-{seeds}{'-fine' * fine}.json"
    if not path.exists():
        terms = Rules(), steps, CHAMPIONS_SEED, seeds
        search = ResponseSearch(load_policy(policy), *terms, styles=[FINE] * fine)
        save_results(search.run(games, lambda status: None).result, path)
    (result,) = load_results(path)
    assert isinstance(result, Result)
    return result


def candidate(label: str) -> str:
    path = KEPT / f"candidate-{label.rstrip('%')}.npz"
    if not path.exists():
        config = Config(
            opponents=CANDIDATES[label],
            steps=8_000_000,
            observation="summary",
            width=48,
            depth=2,
            reward={"win": 0.5, "books": 0.15},
            learning_rate=3e-3,
            entropy=0.1,
            final_entropy=0.02,
            gae_lambda=0.6,
            num_games=1024,
        )
        network = train(config)
        assert isinstance(network, SavedNetwork)
        network.save(path)
    return str(path)


def exploit() -> str:
    rows = []
    for name, (steps, seeds, games), fine in (
        (STRONGEST, LONG, False),
        (STRONGEST, (LONG[0], 1, LONG[2]), True),
        ("champion-v0", DEFAULT, False),
        ("memory", DEFAULT, False),
    ):
        result = response_to(name, steps, seeds, games, fine)
        responses = "one, fine-tuned" if fine else f"best of {seeds}"
        figures = f"{steps:,}", f"{result.games:,}", share(result)
        rows.append([f"`{name}`", responses, *figures, result.networks[result.policy]])
    header = ["Policy", "Responses", "Steps of each", "Games", "The response wins", "Its actions"]
    return markdown(header, rows)


def trade() -> None:
    policies = {bot: bot for bot in SUITE.opponents} | {
        label: candidate(label) for label in CANDIDATES
    }
    points = {
        label: (
            evaluate(policy, "memory", games=10_000, seed=CHAMPIONS_SEED),
            response_to(policy, *FOR_THE_PLOT),
        )
        for label, policy in policies.items()
    }
    plot(points)


def plot(points: dict[str, tuple[Result, Result]]) -> None:
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="its win share against memory, %", ylabel="a response's win share, %")
    for label, results in points.items():
        x, y = (100 * result.win_share for result in results)
        across, up = (50 * (result.interval[1] - result.interval[0]) for result in results)
        colour = "C1" if label in CANDIDATES else "C3" if "champion" in label else "C0"
        axes.errorbar(x, y, up, across, "o", color=colour, markersize=4)
        offset = (5, -12) if label == "hoarder" else (5, 5)  # It is next to `forgetful`.
        axes.annotate(label, (x, y), offset, textcoords="offset points", color=colour, size=9)
    axes.axhline(50, color="grey", linestyle=":")
    axes.margins(x=0.16)
    with replacing(DOCS / "images" / "trade.png") as file:
        figure.savefig(file, format="png", dpi=110)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["exploit", "trade"]
    if "exploit" in parts:
        publish("champion.md", "exploit", exploit())
    if "trade" in parts:
        trade()
