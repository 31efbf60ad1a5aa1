"""Finding the ask in a language model's reply.

A person at the prompt types nothing but an ask. A model also thinks aloud, lists its options and
says goodbye, all in words that name ranks. So only a few forms of words count as offering an ask,
and a reply that offers none, or leaves a choice between two, is unreadable.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.text.ask_parser import RANK_WORDS, UnclearAskError, parse_ask
from gofish_env.go_fish.text.reply_markup import BULLET, plain_lines

_RANK = rf"(?:{'|'.join(RANK_WORDS)})\b"
_PLAYER = r"(?:player|seat|p) ?(?:\d+|zero|one|two|three|four|five)"
_WHOM = rf"(?:{_PLAYER}|\d\b)"
_HAVE_YOU = "(?:do you have|have you got|have you|got|give me all|give me|(?:can|may) i have) "
_WANTED = rf"(?:{_HAVE_YOU}|for )?(?:(?:any|an?|your|their|the|rank) )?{_RANK}"
_ASK = rf"{_WHOM}[ ,:-]+{_WANTED}|{_WANTED}(?:(?:[ ,-]+| from | to ){_WHOM})?"
_REASON = (
    r"(?: ?\(| - |; |,? (?:because|since)\b|, (?:as|which|so)\b| as "
    r"| to (?!player|seat)(?=[a-z]{2}))(?! ?(?:or|no|not|soon|long)\b).*"
)
_HELLO, _GOODBYE = "(?:hey|ok|okay|so|therefore),? ", ",? (?:please|thanks|thank you|good luck)"
_AN_ASK = re.compile(
    rf"(?:\(|{_HELLO})?(?P<ask>{_ASK})(?:{_GOODBYE})?(?:[ ).,:!?]*|(?P<reason>{_REASON}))"
)

# Words that offer the ask that follows them: "final answer", "so I will ask".
_ANSWER = (
    "(?:answer|ask|move|action|choice|decision|play|reply|response|request|guess|output|result"
    "|rank)"
)
_CHOSEN = "(?:final|best|chosen|selected|legal)"
_I_WILL = "(?:i(?:ll| will| shall| should)?|(?:im|i am)(?: going to)?|(?:id|i would) like to|lets)"
_CHOOSE = "(?:(?:choose to |want to )?ask(?:ing)?|choose|pick|select|go(?:ing)? (?:with|for))"
_OFFER = (
    rf"(?:(?:here is|heres) )?(?:(?:my|the) (?:next )?)?"
    rf"(?:(?:{_CHOSEN} )?{_ANSWER}(?: {_ANSWER})?|{_CHOSEN} option)"
    rf"(?: here| now| for (?:this|my|the next|the current) turn)?(?: is| will be)?(?: to ask)?"
    rf"|(?:i think )?(?:{_I_WILL}|let me) (?:now |just )?{_CHOOSE}|ask(?:ing)?"
)
_CLAUSE = r"(?:^|[,;:] | - |\b(?:so|therefore|thus|ok|okay) )"
_ENDS_IN_AN_OFFER = re.compile(rf"{_CLAUSE}(?:{_OFFER}|so|{_CHOSEN})$")
_OFFER_WITHIN = re.compile(rf"{_CLAUSE}(?:{_OFFER})(?: |(?=\())")

# Words that make what follows them something other than this turn's ask.
_LATER = "if|unless|otherwise|then|later|next|afterwards|after that|last|previous(?:ly)?|earlier"
_NOT_NOW = re.compile(rf"\b(?:{_LATER})\b")
_ASIDE = re.compile(
    rf"\b(?:{_LATER}|not|never|dont|wont|cant|cannot|avoid\w*|reject\w*|illegal|bad|worst|wrong"
    r"|other|alternat\w+|backup|fallback|plan b|second|runner|(?:over|instead of|rather than)$"
    r"|options|asks|moves|choices|candidates?"
    r"|consider\w*|could|might|example|history|hand|has|holds?|known|confidence|reason\w*)\b"
)
_GROUNDS = re.compile(
    r"(?:based on|given|since|because|judging)\b[^,;]*"
)  # These set nothing aside.
# Words that take back the ask before them: by themselves, or if another rank is named near them.
_TAKEN_BACK = re.compile(r"\b(?:wait\W+(?:no|thats (?:wrong|not))|no\W+wait|scratch that)\b")
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|sorry|oops|actually|correction|meant?|second thoughts?|my mind|better"
    r"|instead(?! of)|rather(?! than))\b(?! than)"
)
_RANK_NAMED = re.compile(rf"\b({'|'.join(PLURALS)})\b|{_PLAYER}(?:[,:] | for )({_RANK})")
_LONGEST_SENTENCE = 1000
_ADVICE = "End with one legal ask, on a line of its own."


class _Strength(IntEnum):
    LISTED = 0  # an item of a list
    SAID = 1  # in a sentence, or in words that may mean something else, as "7" and "2 kings" may
    ALONE = 2  # in full, on a line of its own
    LABELLED = 3  # after "answer:", or in a tag or a JSON field that says as much


class _Offer(NamedTuple):
    words: str
    strength: _Strength
    line: int


def parse_reply(
    reply: str, names: Sequence[str], mover: int, targets: Collection[int]
) -> tuple[int, int]:
    """Read the ask that a reply offers. Whether it is legal plays no part.

    Args:
        reply: All that the model wrote.
        names: The name of each seat, as in "Player 0".
        mover: The seat that asks.
        targets: The seats that it may ask. If there is one, a rank is enough.

    Returns:
        The (target, rank).

    Raises:
        UnclearAskError: If the reply offers no ask, or several. The message is for the model.
    """
    lines = plain_lines(reply)
    offers = _in_force(list(_offers(lines)), lines)
    asks, doubts = set(), []
    for words in dict.fromkeys(offer.words for offer in offers):
        try:
            asks.add(parse_ask(words, names, mover, targets))
        except UnclearAskError as error:
            doubts.append(error)
    # "I will ask for kings" does not contradict "Player 2, kings".
    doubts = [doubt for doubt in doubts if doubt.rank not in {rank for _, rank in asks}]
    if len(asks) == 1 and not doubts:
        ask = asks.pop()
        if _is_taken_back(max(offers, key=lambda offer: offer.line), ask, lines):
            raise UnclearAskError(f"It takes its ask back. {_ADVICE}")
        return ask
    if len(doubts) == 1 and not asks:
        raise doubts[0]
    fault = "more than one ask" if offers else "no ask"
    raise UnclearAskError(f"It offers {fault}. {_ADVICE}")


def _is_taken_back(last: _Offer, ask: tuple[int, int], lines: list[str]) -> bool:
    after = [lines[last.line].rpartition(last.words)[2], *lines[last.line + 1 :]]
    for line in after:
        ranks = {RANK_WORDS[named[1] or named[2]] for named in _RANK_NAMED.finditer(line)}
        seats = {int(seat[:3]) for seat in re.findall(r"player (\d+)(?:,| for) ", line)}
        names_another = ranks - {ask[1]} or (ranks and seats - {ask[0]})
        if _TAKEN_BACK.search(line) or (names_another and _SECOND_THOUGHT.search(line)):
            return True
    return False


def _in_force(offers: list[_Offer], lines: list[str]) -> list[_Offer]:
    """The offers that the reply has not gone on to replace. They must all agree."""
    offers = [offer for offer in offers if offer.strength > _Strength.LISTED] or offers
    firm = [offer for offer in offers if offer.strength >= _Strength.ALONE]
    if not firm:
        return offers
    last = firm[-1]
    if last.strength == _Strength.LABELLED and lines[last.line].startswith("final "):
        firm = [last]
    elif last.strength == _Strength.LABELLED or not any(lines[last.line + 1 :]):
        firm = _last_block([offer for offer in firm if offer.strength >= last.strength])
    return firm + offers[offers.index(last) :]


def _last_block(offers: list[_Offer]) -> list[_Offer]:
    """The last offer, with those on the lines straight above it: together they are a list."""
    first = len(offers) - 1
    while first and offers[first].line - offers[first - 1].line <= 1:
        first -= 1
    return offers[first:]


def _offers(lines: list[str]) -> Iterator[_Offer]:
    lead, in_use, was_listed = "", False, False  # A lead, such as "options:", heads the next asks.
    for number, line in enumerate(lines):
        listed, line = line.startswith(BULLET), line.lstrip(f"{BULLET} ")
        if in_use and (not line or listed != was_listed):
            lead, in_use = "", False
        if not line:
            continue
        for words, strength in _in_line(line, lead):
            is_item = listed and strength < _Strength.LABELLED
            yield _Offer(words, _Strength.LISTED if is_item else strength, number)
        in_use, was_listed = True, listed
        if not _AN_ASK.fullmatch(line) and not listed:
            lead, in_use = _sentences(line)[-1][:-1] if line.endswith(":") else "", False


def _in_line(line: str, lead: str) -> Iterator[tuple[str, _Strength]]:
    sentences = _sentences(line)
    for place, sentence in enumerate(sentences):
        alone = len(sentences) == 1
        if sentence.endswith("?") and not alone and not re.search(_HAVE_YOU + "|any ", sentence):
            continue  # "Kings? No."
        if ask := _AN_ASK.fullmatch(sentence):
            yield from _under(lead if place == 0 else "", ask, alone)
            continue
        label, _, rest = sentence.partition(": ")
        if ask := _AN_ASK.fullmatch(rest):
            yield from _under(label, ask, alone=False)
        elif not _is_aside(lead) and not (rest and _is_aside(label)):
            for offer in _OFFER_WITHIN.finditer(sentence):
                ask = _AN_ASK.fullmatch(sentence, offer.end())
                if ask and not (_is_english(ask) or _NOT_NOW.search(sentence, 0, offer.start())):
                    yield ask["ask"], _Strength.SAID


def _under(lead: str, ask: re.Match[str], alone: bool) -> Iterator[tuple[str, _Strength]]:
    """What an ask with no words of its own around it is worth, after this lead."""
    words = ask["ask"]
    is_full = bool(re.search(_PLAYER, words))
    is_plain = alone and not ask["reason"]
    if _is_aside(lead) or _is_english(ask):
        return
    if _offers_it(lead):
        yield words, _Strength.LABELLED
    elif is_full and is_plain and not lead and not re.search(r": ?\d", words):
        yield words, _Strength.ALONE
    elif is_full or (not lead and (is_plain or len(words) > len("10"))):
        yield words, _Strength.SAID


def _is_english(ask: re.Match[str]) -> bool:
    """Whether what looks like aces is a word in a sentence: "a (long) shot"."""
    return ask["ask"] in ("a", "as") and bool(ask["reason"])


def _offers_it(lead: str) -> bool:
    offer = _ENDS_IN_AN_OFFER.search(lead)
    concludes = offer and re.search(r"\b(?:so|therefore|thus) .", offer[0])
    return bool(offer and (concludes or not _NOT_NOW.search(lead, 0, offer.start())))


def _is_aside(lead: str) -> bool:
    if _offers_it(lead) or _GROUNDS.fullmatch(lead):
        return False
    last_clause = re.split("[,;] ", lead)[-1]
    return bool(_NOT_NOW.search(lead) or _ASIDE.search(last_clause))


def _sentences(line: str) -> list[str]:
    sentences = re.split(r"(?<=[.!?]) ", line)
    return [sentence if len(sentence) <= _LONGEST_SENTENCE else "" for sentence in sentences]
