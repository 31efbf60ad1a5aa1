"""Our bots at a table that is run as FishLab's is, by a referee that shares no code with ours."""

import json
import random

import pytest

from gofish_env import load_policy
from gofish_env.fishlab.bot import Bot
from gofish_env.fishlab.deck import USUAL_DECK

CARDS = USUAL_DECK.codes


class Table:
    """Any seat moves first, polls go from seat 0, and the endgame sweeps over the seats."""

    def __init__(self, bots, rng):
        self.bots, self.rng, self.turn = bots, rng, rng.randrange(6)
        self.holders = dict(zip(rng.sample(CARDS, 54), [*range(6)] * 9, strict=True))
        self.history, self.winners = [], [None] * 9
        for seat in range(6):
            self.send(seat, "new_game", seat=seat, deck_sets=9, hand=self.hand(seat), rules={})

    def hand(self, seat):
        return [card for card, holder in self.holders.items() if holder == seat]

    @property
    def counts(self):
        return [len(self.hand(seat)) for seat in range(6)]

    @property
    def sets(self):
        return [set_ for set_, winner in enumerate(self.winners) if winner is None]

    def send(self, to, op, **fields):
        state = {"seat": to, "turn": to if op == "forced" else self.turn, "deck_sets": 9}
        state |= {"hand": self.hand(to), "hand_counts": self.counts, "history": self.history}
        state |= {"score": [0, 0], "set_active": [], "set_winner": [], "n_asks": 0, "rules": {}}
        reply = json.loads(self.bots[to].reply_to(json.dumps({"op": op, "state": state} | fields)))
        assert "error" not in reply, reply
        return reply

    def declare(self, seat, set_, owner, forced=False):
        assert all(each % 2 == seat % 2 for each in owner)
        right = [self.holders.pop(card) for card in CARDS[6 * set_ :][:6]] == owner
        self.winners[set_] = winner = (seat + (not right)) % 2
        claim = {"set": set_, "owner": owner, "forced": forced, "success": right, "winner": winner}
        self.history.append({"t": "declare", "actor": seat, "counts": self.counts} | claim)

    def poll(self):
        """Now and then a seat makes a wild claim, as another program might."""
        if self.rng.random() < 0.02:
            seat = self.rng.randrange(6)
            owner = self.rng.choices(range(seat % 2, 6, 2), k=6)
            return self.declare(seat, self.rng.choice(self.sets), owner) or True
        replies = [self.send(seat, "declare_poll") for seat in range(6)]
        for seat, reply in enumerate(replies):
            if reply["action"] == "declare":
                return self.declare(seat, reply["set"], reply["owner"]) or True
        return False

    def force(self, team):
        for threshold in 1, 0.5, 0:
            for set_ in self.sets:
                for seat in range(team, 6, 2):
                    fields = {"set": set_, "threshold": threshold, "last_resort": not threshold}
                    reply = self.send(seat, "forced", **fields)
                    if not threshold or reply.get("confidence", -1) >= threshold:
                        assert reply["set"] == set_
                        return self.declare(seat, set_, reply["owner"], forced=True)
        raise AssertionError("nobody declared")

    def move(self):
        mover = self.turn
        if not self.counts[mover]:
            candidates = [seat for seat in range(mover % 2, 6, 2) if self.counts[seat]]
            self.turn = self.send(mover, "pass", candidates=candidates)["to"]
            assert self.turn in candidates
            event = {"t": "pass", "target": self.turn}
        else:
            reply = self.send(mover, "ask")
            card, target = reply["card"], reply["target"]
            same_set = CARDS[CARDS.index(card) // 6 * 6 :][:6]
            assert self.holders[card] != mover and mover in map(self.holders.get, same_set)
            assert (target - mover) % 2 and self.counts[target]
            if hit := self.holders[card] == target:
                self.holders[card] = mover
            self.turn = mover if hit else target
            event = {"t": "ask", "target": target, "card": card, "success": hit}
        self.history.append(event | {"actor": mover, "counts": self.counts})

    def play(self):
        while self.sets and len(self.history) < 400:
            if self.poll():
                continue
            if all(any(self.counts[team::2]) for team in (0, 1)):
                self.move()
                continue
            while self.sets:
                self.force(team=int(any(self.counts[1::2])))


@pytest.mark.slow
def test_our_bots_make_only_legal_moves_at_another_kind_of_table():
    bots = [Bot(load_policy(name, rules="club")) for name in ("novice", "gambler") * 3]
    events = []
    for seed in range(12):
        (table := Table(bots, random.Random(seed))).play()
        events += table.history
    kinds = {(event["t"], event.get("success"), event.get("forced")) for event in events}
    assert {("pass", None, None), ("declare", False, False), ("declare", False, True)} <= kinds
