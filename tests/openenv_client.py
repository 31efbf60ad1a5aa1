"""Plays the OpenEnv recipe's server with OpenEnv's own client. It runs in that recipe's venv."""

import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import gymnasium as gym
from openenv.core.generic_client import GenericEnvClient

address = sys.argv[1]
with GenericEnvClient(address).sync() as first, GenericEnvClient(address).sync() as second:
    games = []
    for seed, client in enumerate([first, second]):
        local = gym.make("gofish_env:GoFishText-v1", prompt="notes", on_illegal="random")
        prompt, info = local.reset(seed=seed)
        assert client.reset(seed=seed).observation["prompt"] == prompt
        games.append((client, local, "Hmm."))
    while games:
        client, local, reply = games.pop(0)
        served, (prompt, reward, ended, _, info) = client.step({"reply": reply}), local.step(reply)
        assert (served.observation["prompt"], served.reward, served.done) == (prompt, reward, ended)
        assert served.observation["unreadable"] == (reply == "Hmm.")
        if ended:
            print("finished with", reward, sorted(client.state()))
        else:
            games.append((client, local, served.observation["legal_asks"][0]))

for page in "web", "docs", "redoc":
    try:
        urlopen(f"{address}/{page}")
    except HTTPError as error:
        print(page, error.code)
