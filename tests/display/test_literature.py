"""Literature in words and pictures: typed moves, prompts, replies and the commands."""

import contextlib
from collections import Counter, defaultdict
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gofish_env import PolicyError, choose, evaluate, load_record, save_record, text_policy
from gofish_env.engine.game import store_of
from gofish_env.engine.record import positions
from gofish_env.literature import Game, Rules
from gofish_env.literature.bots.registry import STRONGEST
from gofish_env.literature.moves import moves_of, play_move
from gofish_env.literature.picture import draw_scene
from gofish_env.literature.scene import Scene
from gofish_env.literature.text.move_parser import parse_move, refusal
from gofish_env.literature.text.narration import SYMBOLS, move_words
from gofish_env.literature.text.prompt import LiteratureSituation
from gofish_env.literature.text.wording import WORDING
from gofish_env.text.prompt import PROMPTS
from gofish_env.text.typed import UnclearMoveError
from gofish_env.text.words import seat_names
from tests.support import check_golden

NAMES = ["You", "Bob", "Carol", "Jack", "Mary-Jane", "Frank"]
# Low clubs: seat 0 has 2C 3C, seat 2 has 4C 5C, and seat 4 has 6C 7C. Seat 0 also has all the high
# clubs, and nothing else.
OWNERS = [0, 0, 2, 2, 4, 4, *[0] * 6, *[2, 4] * 6, *[1, 3, 5] * 8]
LOW_CLUBS = ["claim", 0, [0, 0, 2, 2, 4, 4]]
CLAIM = "<answer>claim low clubs (Player 2: 4C 5C; Player 4: 6C 7C)</answer>"
FOUR_OF_CLUBS, JACK_OF_SPADES = SYMBOLS.index("4C"), SYMBOLS.index("JS")
TABLES = Rules(4), Rules.preset("canadian_fish"), Rules(8, auto_claim=True)


@cache
def played(rules, seed=0):
    game = Game(rules, seed)
    while not game.over:
        play_move(game, choose("belief", game, len(game.history())))
    return game


def typed(*lines, game=None):
    """The move that the lines come to, or what the last one is told."""
    so_far = None
    for line in lines:
        try:
            return WORDING.typed_move(line, game or Game(owners=OWNERS), NAMES, so_far)
        except UnclearMoveError as error:
            told, so_far = str(error), error.so_far
    return told


def make(**options):
    return gym.make("gofish_env:LiteratureText-v1", **options)


@pytest.mark.parametrize(
    "lines",
    [
        ["bob 4c"],
        ["1 4♣"],
        ["Bob, do you have a four of clubs?"],
        ["I ask player 1 for the 4 clubs"],
        ["4C", "BOB"],
    ],
)
def test_an_ask_can_be_typed_in_many_ways(lines):
    assert typed(*lines) == ["ask", 1, FOUR_OF_CLUBS]


def test_jack_can_be_asked_for_a_jack():
    view = Game(owners=OWNERS).view(0)
    assert parse_move("Jack, jack of spades?", NAMES, view) == ["ask", 3, JACK_OF_SPADES]


@pytest.mark.parametrize(
    "lines",
    [
        ["claim low clubs: Carol 4 5, mary jane 6 7"],
        ["I claim low c. I have 2 and 3, Carol has the four and five, p4 has 6 7"],
        ["claim 4c 5c carol, 6c 7c Mary-Jane"],
        ["claim low clubs", "carol", "bob", "2", "4", "mary jane"],
        ["claim low clubs: Carol 4 5", "4", "4"],
    ],
)
def test_a_claim_is_typed_in_one_line_or_card_by_card(lines):
    assert typed(*lines) == LOW_CLUBS


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("4c", "Ask whom for 4C: Bob or Jack or Frank?"),
        ("carol 4c", "only an opponent who has cards"),
        ("bob 2c", "You hold 2C yourself."),
        ("bob 2h", "You hold no low hearts."),
        ("bob red joker", "The eights and jokers are not in play."),
        ("bob kings", "What is 'kings'?"),
        ("bob 4c 5c", "Ask as in"),
        ("claim low clubs: Carl 4 5, Mary-Jane 6 7", "What is 'carl'?"),
        ("claim low clubs: Carol 4 5 6 7, Mary-Jane 7", "one holder"),
        ("claim low clubs: Carol 4 5 6 K", "one holder"),
        ("claim low clubs: Carol 4H", "Name one set"),
        ("claim low clubs: Bob 4 5 6 7", "only players of your own team"),
        ("claim low clubs: Carol 3 4 5 6 7", "You hold 3C yourself."),
        ("pass to carol", "only after a claim"),
    ],
)
def test_a_slip_is_explained_and_never_made_another_move(line, answer):
    assert answer in typed(line)


def test_a_name_alone_hands_over_when_a_claim_has_left_no_cards():
    game = Game(owners=OWNERS)
    game.claim(1, [0] * 6)
    game.claim(*LOW_CLUBS[1:])
    assert typed("carol", game=game) == typed("hand over to 2", game=game) == ["hand_over", 2]
    assert typed("bob", game=game) == "You have no cards. Hand over to Carol or Mary-Jane."


WORDS = "claim|low c|high c|eights|4|4c|10|a|8s|black joker|me|carol|bob|p9|pass|²"


def test_any_two_lines_of_the_games_words_are_a_legal_move_that_they_name_or_a_question():
    random, kinds = np.random.default_rng(0), Counter()
    for _ in range(1500):
        lines = [" ".join(random.choice(WORDS.split("|"), random.integers(1, 4))) for _ in "ab"]
        move, said = typed(*lines), " ".join(lines).split()
        if isinstance(move, str):
            assert move.endswith((".", "?"))
            continue
        kinds[move[0]] += 1
        assert play_move(Game(owners=OWNERS), move)
        if move[0] == "ask":
            assert move[1:] == [1, FOUR_OF_CLUBS] and {"bob", "4c"} <= set(said)
        else:
            assert move == ["claim", 1, [0] * 6] and "claim" in said
    assert kinds["ask"] > 5 < kinds["claim"]


@given(st.text())
def test_random_text_is_answered_with_a_question(line):
    assert typed(line).endswith((".", "?"))


@pytest.mark.parametrize("rules", TABLES)
def test_words_refuse_just_the_moves_that_the_rules_do_and_read_back_the_rest(rules):
    names, random = seat_names(rules.num_players), np.random.default_rng(0)
    for game, made in zip(positions(played(rules)), moves_of(played(rules)), strict=False):
        view, at = game.view(game.current), LiteratureSituation(store_of(game), 0, game.current)
        assert parse_move(move_words(made, names), names, view) == made
        assert at.read(at.legal[0]).verdict == at.read(at.legal[-1]).verdict == "legal"
        seat, card = random.integers([rules.num_players, rules.num_cards]).tolist()
        for move in made, ["ask", seat, card], ["hand_over", seat]:
            is_legal = False
            with contextlib.suppress(ValueError):
                is_legal = bool(play_move(game.copy(), move))
            assert is_legal != bool(refusal(move, names, view))


def test_a_claim_is_one_reply_and_one_step():
    env = make(seat=0, reward="sets")
    env.reset(seed=0, options={"owners": OWNERS})
    prompt, reward, *_, info = env.step(f"My partners have the rest. {CLAIM} Good game!")
    assert (reward, info["illegal"], env.unwrapped.game.scores) == (1, False, [1, 0])
    assert "Player 0 claims low clubs: right" in prompt and "You must claim." in prompt
    assert env.step(info["legal_asks"][0])[-1]["legal_asks"][0] == "hand over to Player 2"


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>claim low clubs (Player 2: 4C 5C)</answer>",
        "<answer>Player 1, 4C or 5C</answer>",
        "I will not ask Player 1 for 4C",
        *(f"{CLAIM} No, {change}" for change in ("6c is wrong", "Player 2", "hearts", "AS")),
    ],
)
def test_a_reply_that_leaves_its_move_in_doubt_is_unreadable(reply):
    at = LiteratureSituation(store_of(Game(owners=OWNERS)), 0, 0)
    assert at.read(reply).verdict == "unreadable"


def test_a_policys_claim_is_one_call_and_keeps_the_holders_that_it_named():
    calls = []
    policy = text_policy(lambda prompt: calls.append(prompt) or CLAIM)
    assert list(choose(policy, Game(owners=OWNERS), seed=0)) == LOW_CLUBS and len(calls) == 1


def test_a_player_that_is_never_understood_plays_whole_games_at_random():
    mute = text_policy(lambda prompt: None, tries=1, prompt="notes", remembers_games=False)
    env = make(
        num_players=4, prompt="notes", on_illegal="random", partners=mute, opponents="random"
    )
    prompt, info = env.reset(seed=0)
    while info["legal_asks"]:
        prompt, *_, info = env.step("?")
        assert prompt in env.observation_space
    assert env.unwrapped.game.over and prompt.endswith("The game is over.\n")


def told_to_each_seat(game, learner, kind):
    """Replay a game in which one text policy has every seat but the learner's."""
    names, told = seat_names(game.rules.num_players), defaultdict(list)
    replies = [move_words(move, names) for move in reversed(moves_of(game))]

    def script(prompt, context):
        told[context.seat].append(context.messages)
        return replies.pop() if replies else 1 / 0

    policy = text_policy(script, prompt=kind, with_context=True, retries=0, remembers_games=False)
    options = {"opponents": policy, "partners": policy, "render_mode": "ansi", "reward": "sets"}
    env = make(rules=game.rules, seat=learner, prompt=kind, **options)
    with contextlib.suppress(PolicyError):  # The script has run out.
        told[learner].append((env.reset(seed=0, options={"owners": game.deal}), env.render()))
        while replies:
            told[learner].append((env.step(replies.pop()), env.render()))
    assert not replies
    return told


@pytest.mark.filterwarnings("ignore:champion was trained on")
@pytest.mark.parametrize(("rules", "kind"), list(zip(TABLES, PROMPTS, strict=True)))
def test_no_prompt_chat_or_picture_depends_on_a_partners_hand(rules, kind):
    game = list(positions(played(rules)))[40]
    seat, partner = game.current, (game.current + 2) % rules.num_players
    twin = game.resample(seat, seed=0)
    assert (twin.hands[partner] != game.hands[partner]).any()
    for learner in seat, partner:
        first, second = (told_to_each_seat(each, learner, kind) for each in (game, twin))
        assert first[seat] == second[seat] != [] and first != second
    assert draw_scene(Scene(game, seat)) == draw_scene(Scene(twin, seat))
    assert WORDING.hint(game, NAMES * 2) == WORDING.hint(twin, NAMES * 2)


@pytest.mark.parametrize(("limit", "name"), [(None, "prompts"), (2, "prompts_v1")])
def test_the_words_of_the_prompts_never_change(limit, name):
    lines = WORDING.explain(Rules.preset("canadian_fish", auto_claim=True, max_idle_asks=limit))
    chat = "Hmm.", "Player 2, 4C", CLAIM, "claim high clubs"
    for kind, script in ("recent", chat), ("notes", ()):
        env = make(rules=Rules(max_idle_asks=limit), seat=0, prompt=kind, list_asks=bool(script))
        lines.append(env.reset(seed=0, options={"owners": OWNERS})[0])
        lines += [env.step(reply)[0] for reply in script]
    check_golden(f"literature_{name}", lines)


def test_gymnasiums_checker_passes():
    check_env(make().unwrapped)


def test_a_text_policy_plays_a_whole_team_in_the_arena():
    policy = text_policy(lambda prompt: prompt.splitlines()[-1], remembers_games=False)
    result = evaluate(policy, "memory", 4, games=2, rules="literature")
    assert result.calls > 0 == result.unreadable_replies + result.illegal_asks


def test_a_vector_env_draws_the_last_move_and_the_claimed_sets():
    envs, single = gym.make_vec("Literature-v1", 1, render_mode="rgb_array", seat=3), make(seat=3)
    envs.reset(seed=[0])
    single.reset(seed=0)
    assert np.array_equal(envs.render()[0], draw_scene(Scene(single.unwrapped.game, 3)))


def test_a_game_is_watched_replayed_with_advice_and_saved_as_a_gif(gofish, tmp_path):
    out = gofish("watch belief memory --rules literature --players 4 --seed 0 --save game.json")[1]
    game, players = load_record(tmp_path / "game.json")
    assert players == ("belief", "memory") * 2 and out.count("claims") == 8 and game.over
    code, out, _ = gofish("replay game.json --seat 0 --policy belief")
    assert code == 0 and "belief would ask" in out and "belief would claim" in out
    assert all("0 belief 0" in block.splitlines()[-1] for block in out.split("      hand:")[:-1])
    save_record(list(positions(game))[3], tmp_path / "short.json")
    assert gofish("replay short.json --gif short.gif")[0] == 0
    with Image.open(tmp_path / "short.gif") as gif:
        assert gif.n_frames == 4


def test_a_person_plays_to_the_end_at_the_terminal(gofish, tmp_path):
    sets = [f"{half} {suit}" for half in ("low", "high") for suit in "cdhs"]
    lines = "hint\nnotes\n" + "".join(f"claim {name}\n" + "carol\n" * 6 for name in sets) * 9
    play = "play --rules literature --seed 0 --opponents memory --partners random --save game.json"
    code, out, _ = gofish(play, lines)
    game, players = load_record(tmp_path / "game.json")
    assert code == 0 and game.over and max(map(len, out.splitlines())) <= 80
    assert players[1:3] == ("Bob (memory)", "Carol (random)") and "You claim low clubs" in out
    assert 0 < out.count("hand:") <= out.count("> 0 You") and "games   wins   sets" in out


def test_the_champion_is_the_usual_bot_and_gives_the_hints(gofish, tmp_path):
    code, out, err = gofish("play --rules literature --seed 0", "hint\n")
    assert (code, err) == (0, "") and out.count("(champion") == 5 and "The champion would" in out
    assert gofish("watch --rules literature --seed 0 --save game.json")[0] == 0
    assert load_record(tmp_path / "game.json").players == (STRONGEST, "memory") * 3
