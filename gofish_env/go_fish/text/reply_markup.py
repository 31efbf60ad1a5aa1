"""A language model's reply as plain lines, with its thinking and its wrapping taken off.

Whatever names a part of the reply, such as a tag, a heading or a JSON key, becomes "name:".
"""

import json
import re
import unicodedata
from collections.abc import Iterator

MAX_CHARACTERS = 100_000  # More than this is read from its end.
BULLET = "\N{BULLET}"

_THINKING = "think(?:ing)?|thoughts?|reasoning|analysis|scratchpad|reflection"
_THINKING_TAG = re.compile(rf"[<\[](/?)(?:{_THINKING})[>\]]|<\|channel\|>(final|analysis)")
_TARGET, _RANK = "(?:target|player|opponent|seat)", "(?:rank|card)"
_TARGET_FIELD = rf"\b(?:target ?)?{_TARGET} ?[:=]\s*(?:player )?(?P<seat>\d)\b"
_RANK_FIELD = rf"\b{_RANK} ?[:=]\s*(?P<rank>\w+)"

_REWRITES = {
    r"~~[^~\n]*~~|<!--[^<]*-->|<\|\w+\|>": " ",  # struck out, or not meant to be seen
    r"^ *(?:```|~~~)\w* *$": "",
    r"\b\d+ ?(?:%|/ ?\d+)": "some",  # "7%" and "1/2" name no rank
    r"\\boxed": "\nanswer:\n",
    r"\\[a-z]+|\\\W": " ",  # the rest of LaTeX
    r"</?(?:b|i|u|em|strong|code|span)>": "",
    r"<li>": "\n- ",
    r"</[\w-]+>|\[/\w+\]|<(?:p|br|pre|div|ul|ol) ?/?>": "\n",
    r"<([a-z][\w-]*)((?: [\w-]+=[^\s<>][^<>\n=]*?)*)/?>|\[(answer|ask|move)\]": r"\n\1\3:\n\2",
    r"^ *#+ +([^\n:]+)$|^ *\*\*([^\n*:.!?]+)\*\* *$": r"\1\2:",
    r"^ *(?:[-*+\N{BULLET}]|\d+[.)]) +(?=\S)": BULLET,
    r"[\N{CROSS MARK}\N{BALLOT X}\N{HEAVY BALLOT X}\N{NO ENTRY SIGN}]": " not ",
    r"(?<=\w)['\N{RIGHT SINGLE QUOTATION MARK}](?=\w)": "",
    r"(?<![-=])[-=]+>|[\N{EN DASH}\N{EM DASH}]": " - ",
    rf"(?:[^\w\n,.:;!?()={BULLET}-]|_)+": " ",
    r" (?=[,.:;!?])": "",
    rf"{_TARGET_FIELD}[\s,{BULLET}]+{_RANK_FIELD}": r"player \g<seat>, \g<rank>",
    rf"{_RANK_FIELD}[\s,{BULLET}]+{_TARGET_FIELD}": r"player \g<seat>, \g<rank>",
}


def plain_lines(reply: str) -> list[str]:
    """The lines in lower case, with only words and punctuation. A list's items keep a BULLET."""
    text = _without_thinking(reply.lower())[-MAX_CHARACTERS:]
    text = unicodedata.normalize("NFKC", "".join(_json_as_text(text)))
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return [line.lstrip(" ,.:;!?=-").rstrip() for line in text.split("\n")]


def _without_thinking(text: str) -> str:
    kept: list[str] = []
    start: int | None = 0  # None inside a block of thinking
    for tag in _THINKING_TAG.finditer(text):
        if not (tag[1] or tag[2] == "final"):
            kept += [] if start is None else [text[start : tag.start()]]
            start = None
        else:
            kept = kept if start is None else []  # Some models leave out the opening tag.
            start = tag.end()
    return "\n".join(kept if start is None else [*kept, text[start:]])


def _json_as_text(text: str) -> Iterator[str]:
    done = 0
    for opening in re.finditer(r'(?:\[\s*)?\{\s*"', text):
        if opening.start() >= done:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
                yield "\n".join([text[done : opening.start()], *_json_lines(value, ""), ""])
            except (ValueError, RecursionError):
                continue
            done = end
    yield text[done:]


def _json_lines(value: object, name: str) -> Iterator[str]:
    """A line for each value, after all the keys that lead to it."""
    if isinstance(value, list):
        for item in value:
            yield from _json_lines(item, name if len(value) == 1 else f"options {name}")
    elif isinstance(value, dict):
        ranks = [value[key] for key in value if re.fullmatch(rf"(?:\w+_)?{_RANK}", key)]
        seats = [value[key] for key in value if re.fullmatch(rf"(?:\w+_)?{_TARGET}(?:_id)?", key)]
        if len(ranks) == 1:
            whom = "".join(f"player {str(seat).removeprefix('player')}, " for seat in seats)
            yield f"{name or 'answer'}: {whom}{ranks[0]}"
        else:
            for key, item in value.items():
                yield from _json_lines(item, f"{name} {key}")
    else:
        yield f"{name}: {' '.join(str(value).split())}"
