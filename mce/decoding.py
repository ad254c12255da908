"""From the bytes of users' files to text and values. A failure is a ValueError that names its cause."""

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = _STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)"
_LAST_COMMA = _STRING + r"|,(?=\s*+[}\]])"
_ADVICE = "save it as UTF-8"


class EncodingError(ValueError):
    """The bytes are not UTF-8 text."""


def refuse_wide(data: bytes) -> None:
    """UTF-16 can pass for UTF-8, with a NUL beside each letter."""
    if b"\0" in data:
        raise EncodingError(f"it holds NUL bytes, as UTF-16 and binary files do; {_ADVICE}")


def _not_utf8(error: UnicodeDecodeError) -> EncodingError:
    return EncodingError(f"it is not UTF-8 (byte {error.start}); {_ADVICE}")


def exact_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8 with its BOM and line ends, for a file that may be written back."""
    try:
        text = data.decode(errors=errors)
    except UnicodeDecodeError as error:
        raise _not_utf8(error) from None
    refuse_wide(data)
    return text


def plain_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8 without a BOM, and with a line feed for every kind of line end."""
    return exact_text(data, errors).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def from_toml(data: bytes) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(plain_text(data))


class _Values(json.JSONDecoder):
    def decode(self, s: str, *_: Any) -> list[Any]:
        values, at, filled = [], 0, re.compile(r"\S")
        while start := filled.search(s, at):
            value, at = self.raw_decode(s, start.start())
            values.append(value)
        return values


def from_json(data: bytes, *, several: bool = False) -> Any:
    """The value or, with `several`, a list of the values that follow one another."""
    try:
        return json.loads(data, cls=_Values if several else None)
    except UnicodeDecodeError as error:
        raise _not_utf8(error) from None


def from_commented_json(data: bytes) -> Any:
    """JSON with the comments and last commas that `tsconfig.json` and `deno.jsonc` allow."""
    return json.loads(re.sub(_LAST_COMMA, r"\1", re.sub(_COMMENT, r"\1", plain_text(data))))
