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
        return [] if self.over or self.hand_overs() else sets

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

    def claim(self, set_, named):
        holders, team = self.owners[6 * set_ : 6 * set_ + 6], self.mover % 2
        if holders == list(named):
            self.scores[team] += 1
        elif any(seat % 2 != team for seat in holders) or self.rules.wrong_claim == "opponents":
            self.scores[1 - team] += 1
        self.owners[6 * set_ : 6 * set_ + 6] = [-1] * 6

    def hand_over(self, seat):
        self.mover = seat


def deals_that_fit(game, viewer):
    """By brute force: each deal under which the viewer has its hand, and the history can happen."""
    history, deal = game.history(), game.deal
    seen = {event.card for event in history if event.kind == "ask" and event.hit}
    unseen = [
        card
        for card, owner in enumerate(game.owners)
        if owner not in (-1, viewer) and card not in seen
    ]

    def orders(seats):
        if not seats:
            yield ()
        for seat in set(seats):
            rest = list(seats)
            rest.remove(seat)
            yield from ((seat, *others) for others in orders(rest))

    # An ask that hit, or a claim, can only happen as it did. So only these sets can tell.
    sets = {card // 6 for card in unseen}
    asks = [event for event in history if event.kind == "ask" and event.card // 6 in sets]
    for seats in orders([deal[card] for card in unseen]):
        dealt = list(deal)
        for card, seat in zip(unseen, seats, strict=True):
            dealt[card] = seat
        owners = list(dealt)
        for ask in asks:
            same_set = owners[ask.card // 6 * 6 :][:6]
            owner = owners[ask.card]
            if owner == ask.seat or ask.seat not in same_set or (owner == ask.target) != ask.hit:
                break
            owners[ask.card] = ask.seat if ask.hit else owner
        else:
            yield dealt
