"""The source code of small entries."""

HEAD = "import os, sys, time\nimport numpy as np\n"
STATEFUL = """
import gofish_env
class agent(gofish_env.Policy):
    encoding, memory_size, reads_history = "sorted", 1, True
    def act(self, turns):
        turns.memory += 1
        {}
        lengths = np.array([[len(history)] for history in turns.histories])
        weights = 1 + (turns.memory + lengths + np.arange(turns.rules.num_actions)) % 3
        return turns.sample(weights * turns.action_mask)
"""


def function(first="pass", choice="np.flatnonzero(mask)[0]"):
    return f"def agent(observation, mask):\n    {first}\n    return {choice}\n"


def once(fault):
    """It fails on the third move of its first process."""
    mark = "os.path.exists('.failed') or open('.failed', 'w').close()"
    third = f"moves.append(0)\n    if len(moves) == 3 and not ({mark}): {fault}"
    return "moves = []\n" + function(third)


def agent_in(source):
    exec(HEAD + source, names := {"__name__": "entry"})
    return names["agent"]


def report(tmp_path, name):
    return (tmp_path / "runs/contest-class/reports" / name / "report.txt").read_text()
