// A small Literature bot for the protocol in ../other-bots.md. It needs only Node.

let deck = []; // the host's order of cards
const SEATS = [0, 1, 2, 3, 4, 5];
const cardsOf = (set) => deck.slice(6 * set, 6 * set + 6);

// For each card, the seats that may hold it, going by the asks and by our own hand.
function possibleHolders({ seat, hand, hand_counts, history }) {
  const holders = new Map(deck.map((card) => [card, SEATS]));
  for (const { t, actor, target, card, success } of history) {
    if (t !== "ask") continue;
    const others = holders.get(card).filter((each) => each !== actor && each !== target);
    holders.set(card, success ? [actor] : others);
  }
  for (const [card, seats] of holders) {
    const others = seats.filter((each) => each !== seat && hand_counts[each] > 0);
    holders.set(card, hand.includes(card) ? [seat] : others);
  }
  return holders;
}

// Our best claim of a set, with a rough chance that it is right.
function declaration(state, holders, set) {
  const choices = cardsOf(set).map((card) => holders.get(card));
  const owner = choices.map((seats) => seats.find((s) => s % 2 === state.seat % 2) ?? state.seat);
  const chances = choices.map((seats, place) => seats.includes(owner[place]) / seats.length);
  return { action: "declare", set, owner, confidence: chances.reduce((a, b) => a * b) };
}

function poll(state) {
  const holders = possibleHolders(state);
  const sets = state.set_active.flatMap((isActive, set) => (isActive ? [set] : []));
  const claims = sets.map((set) => declaration(state, holders, set));
  return claims.find((claim) => claim.confidence === 1) ?? { action: "none" };
}

// The ask that is likeliest to hit. If none can, one that tells our partners what we lack.
function ask(state) {
  const holders = possibleHolders(state);
  const sets = new Set(state.hand.map((card) => Math.floor(deck.indexOf(card) / 6)));
  const wanted = [...sets].flatMap(cardsOf).filter((card) => !state.hand.includes(card));
  const targets = SEATS.filter((s) => s % 2 !== state.seat % 2 && state.hand_counts[s] > 0);
  const asks = wanted.flatMap((card) => targets.map((target) => ({ action: "ask", card, target })));
  const chance = ({ card, target }) => holders.get(card).includes(target) / holders.get(card).length;
  const bestChance = Math.max(...asks.map(chance));
  const best = asks.filter((each) => chance(each) === bestChance);
  return best[state.n_asks % best.length];
}

const handlers = {
  hello({ cards }) {
    deck = cards;
    return { ok: true, name: "Listener", version: "1", protocol: "fishlab-json-v1" };
  },
  new_game: () => ({ ok: true }),
  declare_poll: ({ state }) => poll(state),
  ask: ({ state }) => ask(state),
  pass: ({ candidates }) => ({ action: "pass", to: candidates[0] }),
  forced: ({ state, set }) => declaration(state, possibleHolders(state), set),
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    console.log(JSON.stringify(handlers[request.op](request)));
  });
