"""What memory is worth at four players: three encodings, one trainer, equal steps.

python evaluation/memory_study.py
"""

from figures import REPORTING_SEED, WORKERS, markdown, over_seeds, publish
from joblib import Parallel, delayed

from gofish_env import evaluate
from gofish_env.learn import train

SEEDS, STEPS = (3, 4, 5), 3_000_000
OBSERVATIONS = "recent", "tracked", "summary"

if __name__ == "__main__":
    settings = {"num_players": 4, "steps": STEPS, "reward": "books", "entropy": 0.02, "quiet": True}
    settings["opponents"] = "memory"
    rows = []
    for observation in OBSERVATIONS:
        runs = (delayed(train)(observation=observation, seed=seed, **settings) for seed in SEEDS)
        policies = Parallel(n_jobs=WORKERS)(runs)
        memory, random = (
            evaluate(policies, bot, games=20_000, seed=REPORTING_SEED)
            for bot in ("memory", "random")
        )
        rows.append([f"`{observation}`", *over_seeds(memory), over_seeds(random)[1]])
        print(rows[-1], flush=True)
    header = ["The learner reads", "v `memory`, each seed", "v `memory`, mean", "v `random`, mean"]
    publish("results/training.md", "memory", markdown(header, rows))
