"""The rules again, as plainly as they can be written. It shares no code with the engine."""


class Referee:
    def __init__(self, rules, deck):
        self.rules, self.seats = rules, range(rules.num_players)
        dealt = rules.num_players * rules.hand_size if rules.pond else len(deck)
        self.hands = [list(deck[seat : dealt : rules.num_players]) for seat in self.seats]
        self.pond = list(deck[dealt:])
        self.had_pond = bool(self.pond)
        self.books = [0 for _ in self.seats]
        self.current = self.asks = 0
        self.over = self.truncated = False
        self.settle(keeps_turn=True)

    def legal_asks(self):
        if self.over:
            return set()
        targets = [seat for seat in self.seats if seat != self.current and self.hands[seat]]
        return {(target, rank) for target in targets for rank in self.hands[self.current]}

    def winners(self):
        if not self.over or self.truncated:
            return ()
        return tuple(seat for seat in self.seats if self.books[seat] == max(self.books))

    def ask(self, target, rank):
        self.asks += 1
        mine, theirs = self.hands[self.current], self.hands[target]
        keeps_turn = rank in theirs
        if keeps_turn:
            for _ in range(theirs.count(rank) if self.rules.give == "all" else 1):
                theirs.remove(rank)
                mine.append(rank)
        elif self.pond:
            mine.append(self.pond.pop(0))
            keeps_turn = self.rules.lucky_draw and mine[-1] == rank
        self.settle(keeps_turn)

    def settle(self, keeps_turn):
        self.lay_books()
        if self.rules.end == "first_out":
            self.over = not all(self.hands) or (self.had_pond and not self.pond)
        else:
            self.over = not any(self.hands) and not self.pond
        if self.over:
            return
        if self.rules.refill == "immediate":
            for places in self.seats:
                self.refill((self.current + places) % len(self.seats))
        if not keeps_turn:
            self.pass_left()
        self.refill(self.current)
        while not self.legal_asks():
            self.pass_left()
            self.refill(self.current)
        self.over = self.truncated = self.asks == self.rules.max_asks

    def lay_books(self):
        for seat, hand in enumerate(self.hands):
            for rank in set(hand):
                while hand.count(rank) >= self.rules.book_size:
                    self.books[seat] += 1
                    for _ in range(self.rules.book_size):
                        hand.remove(rank)

    def refill(self, seat):
        if self.pond and not self.hands[seat]:
            self.hands[seat].append(self.pond.pop(0))

    def pass_left(self):
        self.current = (self.current + 1) % len(self.seats)
