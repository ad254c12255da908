"""From the bytes of users' files to text and values. A failure is a ValueError that names its cause."""

import json
import re
from typing import Any

MAX_NESTING = 32
"""Of YAML's lists and maps, and of the parts of one TOML key."""
MAX_YAML_VALUES = 1_000_000
"""Once aliases are expanded."""

_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?m)(?:^[ \t\[]*+|[{{,][ \t]*+)(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}"
_TOO_DEEP = "it is nested too deeply"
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

    # The parser's time and memory grow with the square of a key's parts.
    if re.search(_DEEP_KEY, text := plain_text(data)):
        raise ValueError(f"a key has more than the limit of {MAX_NESTING} parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def from_yaml(source: bytes | str) -> Any:
    """Measured first, since a few aliases can stand for a vast value. Bad syntax raises `YAMLError`."""
    import yaml

    loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(source, Loader=loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if isinstance(event, yaml.NodeEvent):
            total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
        if total > MAX_YAML_VALUES:
            raise ValueError(f"with its aliases, it holds more than {MAX_YAML_VALUES:,} values")
    return yaml.load(source, Loader=loader)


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
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def from_commented_json(data: bytes) -> Any:
    """JSON with the comments and last commas that `tsconfig.json` and `deno.jsonc` allow."""
    return from_json(re.sub(_LAST_COMMA, r"\1", re.sub(_COMMENT, r"\1", plain_text(data))).encode())


def table_at(data: Any, *keys: str) -> dict[str, Any]:
    """The table under these nested keys of parsed settings. Empty if it is missing or is no table."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
