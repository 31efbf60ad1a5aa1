"""The names of the ranks."""

SYMBOLS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SINGULARS = (
    "ace", "two", "three", "four", "five", "six", "seven",
    "eight", "nine", "ten", "jack", "queen", "king",
)  # fmt: skip
PLURALS = tuple(word + ("es" if word == "six" else "s") for word in SINGULARS)
