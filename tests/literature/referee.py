"""A second implementation of Literature, in plain Python, that shares no code with the package."""

from itertools import product


class Referee:
    def __init__(self, rules, owners):
        self.rules, self.owners = rules, list(owners)
        self.mover, self.scores, self.asks = 0, [0, 0], 0
        self.idle_asks, self.moved, self.misses = 0, set(), set()  # cards; (seat, card) pairs

    def hand(self, seat):
        return {card for card, owner in enumerate(self.owners) if owner == seat}

    def with_cards(self, team):
        return [seat for seat in range(team, self.rules.num_players, 2) if self.hand(seat)]

    @property
    def truncated(self):
        return bool(self.asks >= self.rules.max_asks and self.with_cards(0) and self.with_cards(1))

    @property
    def over(self):
        return self.truncated or set(self.owners) == {-1}

    def hand_overs(self):
        ours, theirs = self.with_cards(self.mover % 2), self.with_cards(1 - self.mover % 2)
        return [] if self.over or self.hand(self.mover) or not theirs else ours or theirs

    def claims(self):
        sets = [each for each in range(self.rules.num_sets) if self.owners[6 * each] != -1]
        is_barred = self.hand_overs() and self.rules.claim_when == "own_turn"
        return [] if self.over or is_barred else sets

    def legal_asks(self):
        hand = self.hand(self.mover)
        cards = {6 * (card // 6) + place for card in hand for place in range(6)} - hand
        asks = [] if self.over else sorted(product(self.with_cards(1 - self.mover % 2), cards))
        at_limit = self.idle_asks == self.rules.max_idle_asks
        return [ask for ask in asks if not (at_limit and self.is_idle(*ask))]

    def is_idle(self, seat, card):
        if card in self.moved:
            return self.owners[card] not in (self.mover, seat)
        return {(self.mover, card), (seat, card)} <= self.misses

    def ask(self, seat, card):
        self.asks += 1
        if self.is_idle(seat, card):
            self.idle_asks += 1
        elif not (card in self.moved and self.owners[card] == seat):
            self.idle_asks = 0
        if self.owners[card] == seat:
            self.owners[card] = self.mover
            self.moved.add(card)
        else:
            self.misses |= {(self.mover, card), (seat, card)}
            self.mover = seat

    def claim(self, set_, named, seat=None):
        assert seat in (None, self.mover) or self.rules.claim_when == "any_time"
        holders = self.owners[6 * set_ : 6 * set_ + 6]
        team = (self.mover if seat is None else seat) % 2
        if holders == list(named):
            self.scores[team] += 1
        elif any(seat % 2 != team for seat in holders) or self.rules.wrong_claim == "opponents":
            self.scores[1 - team] += 1
        self.owners[6 * set_ : 6 * set_ + 6] = [-1] * 6

    def hand_over(self, seat):
        self.mover = seat


def unseen_cards(game, viewer):
    """Those that were dealt to another seat, and that no ask or claim has shown."""
    seen = {event.card for event in game.history() if event.kind == "ask" and event.hit}
    shown_sets = {event.set for event in game.history() if event.holders}
    return [
        card
        for card, seat in enumerate(game.deal)
        if seat != viewer and card not in seen and card // 6 not in shown_sets
    ]


def deals_that_fit(game, viewer):
    """By brute force: each deal under which the viewer has its hand, and the history can happen."""
    deal, unseen = game.deal, unseen_cards(game, viewer)

    def orders(seats):
        if not seats:
            yield ()
        for seat in set(seats):
            rest = list(seats)
            rest.remove(seat)
            yield from ((seat, *others) for others in orders(rest))

    def can_happen(owners):
        for event in events:
            if event.kind == "ask":
                same_set, owner = owners[event.card // 6 * 6 :][:6], owners[event.card]
                if owner == event.seat or event.seat not in same_set:
                    return False
                if (owner == event.target) != event.hit:
                    return False
                owners[event.card] = event.seat if event.hit else owner
            else:
                holders = owners[6 * event.set :][:6]
                lost = sorted(final[6 * event.set :][:6])
                if sorted(holders) != lost or tuple(holders) == event.named:
                    return False
        return True

    final = list(deal)  # Each card's last holder. Hand sizes tell how many of a set each seat had.
    for event in game.history():
        if event.kind == "ask" and event.hit:
            final[event.card] = event.seat
    # Whatever has been shown can only happen as it did. So only these sets can tell.
    sets = {card // 6 for card in unseen}
    events = [e for e in game.history() if (e.card // 6 if e.kind == "ask" else e.set) in sets]
    for seats in orders([deal[card] for card in unseen]):
        dealt = list(deal)
        for card, seat in zip(unseen, seats, strict=True):
            dealt[card] = seat
        if can_happen(list(dealt)):
            yield dealt
