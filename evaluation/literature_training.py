"""What Literature's trained bots win, and what training buys. Name some parts, or none for all.

python evaluation/literature_training.py RUNS [champion time minute partners response speed]

RUNS is a folder for the runs that it trains, which a later call uses again. All the parts take
about an hour on one core.
"""

import sys
from functools import cache
from pathlib import Path
from statistics import median
from subprocess import check_call
from time import process_time
from typing import Any

import torch
from figures import CHAMPIONS_SEED, DOCS, WORKERS, markdown, median_interval, publish, share
from matplotlib.figure import Figure

from gofish_env import Result, benchmark, crossplay, evaluate, load_results
from gofish_env.arena.tables import give_or_take
from gofish_env.learn import train
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config
from gofish_env.storage.files import replacing

GAMES, SEEDS = 10_000, (3, 4, 5)  # The settings were tuned on another training seed.
MINUTE = 1_500_000  # steps
SWEEPS: dict[str, dict[str, Any]] = {
    "default": {},
    "alone": {"opponents": "self", "steps": 3_000_000},
    "minute": {"steps": MINUTE},
    "minute-self": {"opponents": "self", "steps": MINUTE},
    "minute-belief": {"opponents": "belief", "steps": MINUTE},
}
LADDER = {"novice": 712_704, "adept": 7_192_576, "champion": 158_000_000}  # steps


def swept(name: str, seeds: tuple[int, ...] = SEEDS) -> str:
    folder = Path(sys.argv[1], name)
    for seed in seeds:
        if not (run := folder / f"seed-{seed}").exists():
            train(rules="literature", seed=seed, out=run, **SWEEPS[name])
    return str(folder)


@cache
def played(policy: str, opponents: str, rules: str = "literature", partners: Any = None) -> Result:
    options: Any = {"rules": rules, "partners": partners, "workers": WORKERS}
    return evaluate(policy, opponents, games=GAMES, seed=CHAMPIONS_SEED, **options)


def champion() -> str:
    agents = {f"the default agent of seed {x}": f"{swept('default')}/seed-{x}" for x in SEEDS}
    matches = {
        "`memory`": played("champion", "memory"),
        "`belief`": played("champion", "belief"),
        **{name: played("champion", agent) for name, agent in agents.items()},
        "`belief`, with one seat beside two `belief`": played(
            "champion", "belief", partners="belief"
        ),
        "`belief`, with four players": played("champion", "belief", "literature,num_players=4"),
        "`belief`, with eight players": played("champion", "belief", "literature,num_players=8"),
        "`belief`, at `canadian_fish`": played("champion", "belief", "canadian_fish"),
    }
    rows = [
        [name, share(each), *(f"{x.mean:.2f}" for x in each.per_game.values()), each.cut_off]
        for name, each in matches.items()
    ]
    return markdown(["Against", "Win share", "Sets", "Wrong claims", "Games cut off"], rows)


def rates(device: str = "cpu", **settings: Any) -> Any:
    """Yields the steps a CPU second of one update after another, from a trained start."""
    trainer = Trainer(*resolve_config(None, {"rules": "literature", **settings}), device=device)
    trainer.update()
    while True:
        before, started = trainer.done, process_time()
        trainer.update()
        yield (trainer.done - before) / (process_time() - started)


def time() -> str:
    usual, large = (
        median(rate for rate, _ in zip(rates(start_from=start), range(21), strict=False))
        for start in ("adept", "champion")
    )
    agents = {f"`{bot}`": (bot, steps) for bot, steps in LADDER.items()}
    agents["the default agent, over three seeds"] = swept("default"), 3_000_000
    rows, points = [], []
    for name, (policy, steps) in sorted(agents.items(), key=lambda each: each[1][1]):
        minutes = steps / (large if policy == "champion" else usual) / 60
        results = [played(policy, opponents) for opponents in ("belief", "champion")]
        rows.append([name, f"{steps / 1e6:.1f}M", f"{minutes:.1f}", *map(share, results)])
        points.append((minutes, name.strip("`").replace("the ", "").split()[0], results))
    draw(points)
    return markdown(["Team", "Steps", "CPU minutes", "v `belief`", "v `champion`"], rows)


def draw(points: list[tuple[float, str, list[Result]]]) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    labels = {"xlabel": "CPU minutes of training", "ylabel": "win share, in percent"}
    axes = figure.subplots(subplot_kw={"xscale": "log", "ylim": (0, 100), **labels})
    minutes, names, results = zip(*points, strict=True)
    for against in zip(*results, strict=True):
        shares = [100 * each.win_share for each in against]
        reach = [100 * (each.interval[1] - each.win_share) for each in against]
        axes.errorbar(minutes, shares, reach, marker="o", label=f"v {against[0].opponents[0]}")
    for x, name, (first, _) in zip(minutes, names, results, strict=True):
        axes.annotate(name, (x, 100 * first.win_share + 4), ha="center")
    axes.set_xlim(0.15, 400)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", title="Bars are 95% intervals")
    with replacing(DOCS / "images" / "literature-time.png") as file:
        figure.savefig(file, format="png")


def minute() -> str:
    rows = []
    for name in "minute", "minute-self", "minute-belief":
        flags = " ".join(f"--{flag} {value}" for flag, value in SWEEPS[name].items())
        run = f"{swept(name, SEEDS[:1])}/seed-{SEEDS[0]}"
        score = benchmark(run, tracks="team", workers=WORKERS).scores["team"]
        rows.append([f"`{flags}`", give_or_take(score)])
    return markdown(["Run", "Score on `team`"], rows)


def partners() -> str:
    rows = []
    for name, label in ("alone", "`--opponents self`"), ("default", "the default mix"):
        table = crossplay(swept(name), games=GAMES // 2, seed=CHAMPIONS_SEED, workers=WORKERS)
        figures = map(give_or_take, (table.with_itself, table.with_strangers, table.gap))
        beside = (played(swept(name), "belief", partners=bot) for bot in ("belief", "miser"))
        rows.append([label, *figures, *map(share, beside)])
    header = ["Trained with", "With itself", "With another seed", "Gap"]
    return markdown([*header, "Beside `belief`", "Beside `miser`"], rows)


def response() -> str:
    file = Path(sys.argv[1], "response.json")
    if not file.exists():
        flags = f"--rules literature --games {GAMES} --seed {CHAMPIONS_SEED} --json".split()
        check_call([sys.executable, "-m", "gofish_env", "exploit", "champion", *flags, file])
    (result,) = load_results(file)
    assert isinstance(result, Result)
    return f"The response wins {share(result)}."


def speed() -> str:
    # Any device but "cpu" takes the trainer off the compiled path.
    ours, theirs = (rates(device, start_from="adept") for device in ("cpu", "cpu:0"))
    pairs = [(next(ours), next(theirs)) for _ in range(15)]
    each = [f"{median(column):,.0f}" for column in zip(*pairs, strict=True)]
    ratio = median_interval((compiled / in_torch for compiled, in_torch in pairs), "{:.2f}")
    return markdown(["Compiled", "In torch", "Ratio (95% interval)"], [[*each, ratio]])


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (champion, time, minute, partners, response, speed)}
    for part in sys.argv[2:] or parts:
        publish("literature-agents.md", part, parts[part]())
