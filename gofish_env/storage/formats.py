"""Saved files, each stamped with its kind and version.

A reader takes every version up to its own. So a field that is added to a format needs a default
that means what older files meant, and a higher version, so that older releases refuse the file.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, NoReturn, TypeAlias, TypeVar

import msgspec

from gofish_env.checks import brief
from gofish_env.storage.files import PathLike, write_text

Content = TypeVar("Content")
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True)
class Format(Generic[Content]):
    """`schema` is a type that msgspec checks a document against, and builds."""

    kind: str
    version: int
    schema: type[Content]
    max_bytes: int = 2**26

    def stamped(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": f"gofish-{self.kind}", "version": self.version, **fields}

    def dumps(self, fields: Mapping[str, Any]) -> str:
        return json.dumps(self.stamped(fields), indent=1, allow_nan=False) + "\n"

    def write(self, path: PathLike, fields: Mapping[str, Any]) -> None:
        write_text(path, self.dumps(fields))

    def read(self, path: PathLike) -> Content:
        with Path(path).open("rb") as file:
            text = file.read(self.max_bytes + 1)
        if len(text) > self.max_bytes:
            raise ValueError(f"it is larger than the limit of {self.max_bytes:,} bytes")
        return self.loads(text)

    def loads(self, text: bytes | str) -> Content:
        """Bytes may be UTF-8, -16 or -32, with or without a BOM."""
        try:
            document = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_refuse)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"it is not valid JSON ({error})") from None
        return self.convert(document)

    def convert(self, document: object) -> Content:
        if not isinstance(document, dict) or document.get("format") != f"gofish-{self.kind}":
            raise ValueError(f"field 'format' must be 'gofish-{self.kind}'")
        found = document.get("version")
        if type(found) is not int or found < 1:
            raise ValueError(f"field 'version' must be a whole number from 1, not {brief(found)}")
        if found > self.version:
            raise ValueError(
                f"field 'version' is {brief(found)} and this release reads up to {self.version}; "
                "a newer file needs a newer gofish_env"
            )
        return msgspec.convert(document, self.schema)


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """Turn whatever is wrong with a file's content into one ValueError that names the file."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"cannot read the {kind} {path}: field {error} is missing") from None
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        fault = re.sub(
            "Object missing required field `(.*?)`", r"field '\1' is missing", str(error)
        )
        raise ValueError(f"cannot read the {kind} {path}: {fault}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"field {brief(name)} appears twice")
        fields[name] = value
    return fields


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")
