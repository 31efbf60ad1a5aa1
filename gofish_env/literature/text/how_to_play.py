"""The rules in force, for people and for language models."""

from gofish_env.literature.rules import Rules


def explain(rules: Rules) -> list[str]:
    ninth = " The eights and two jokers are a ninth set." * (rules.num_sets == 9)
    otherwise = "Otherwise the other team does."
    if rules.wrong_claim == "cancel":
        otherwise = "If an opponent had any, their team does. Else nobody does."
    leaving = "The cards leave the game, and you go on."
    if not rules.show_wrong_claims:
        leaving += " A wrong claim shows the new hand sizes, and not who held each card."
    out_of_turn = (
        "You may also claim between other players' moves, even with no cards. The turn stays where "
        "it was. You are offered that when you know that your team holds a whole set."
    )
    return [
        "Even seats are team 0, and odd seats are team 1. Nobody sees another's hand, not even a "
        "partner's. Everyone hears each move.",
        "Each suit (C, D, H, S) has two sets of six cards: low is 2 to 7, and high is 9 to A."
        f"{ninth} All {rules.num_cards} cards are dealt.",
        "On your turn, ask or claim.",
        "Ask an opponent who has cards for one card. You must lack it, and hold another of its "
        "set. If they have it, you take it and go on. If not, it is their turn.",
        *_idle_asks(rules.max_idle_asks),
        "Claim any unclaimed set by naming who on your team holds each of its cards. If all are "
        f"right, your team scores it. {otherwise} {leaving}",
        *[out_of_turn] * (rules.claim_when == "any_time"),
        *["A set that you can prove on your turn is claimed for you."] * rules.auto_claim,
        "If a claim leaves you no cards, hand over the turn to a partner who has cards; if none "
        "has, to an opponent who has. Once the other team has no cards, claim every set left.",
        "The team with more sets wins, and a tie is shared. Both teams lose a game that is still "
        f"going after {rules.max_asks:,} asks.",
    ]


def _idle_asks(limit: int | None) -> list[str]:
    if limit is None:
        return []
    return [
        "An ask is idle if earlier asks have shown everyone that neither player has the card. Each "
        "adds 1 to the count of idle asks. Taking a card that everyone saw go to that player "
        "leaves the count as it is, and so does a claim. Any other ask sets it back to 0. While "
        f"the count is {limit:,}, an idle ask is illegal. If you have no legal ask, you must claim."
    ]
