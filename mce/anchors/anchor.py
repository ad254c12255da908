"""An anchor as data, and an answer that holds some."""

import posixpath
import re
from typing import Any, NamedTuple

from mce.errors import MceError
from mce.redact import redact

VERDICTS = ("holds", "policy", "record", "unknown")
MOST_ANCHORS = 60

_LONGEST = 600
# For each sort, the JSON keys of its place and of its text. A reader gives the first five. We add the others:
# a `signature` is a symbol less its body, and a `name` must stay somewhere in the code.
_KEYS = {
    "quote": ("file", "quote"),
    "symbol": ("file", "symbol"),
    "path": ("path", ""),
    "listing": ("listing", ""),
    "word": ("under", "word"),
    "signature": ("file", "signature"),
    "name": ("file", "name"),
}
_FORMS = '{"file", "quote"}, {"file", "symbol"}, {"path"}, {"listing"} or {"word", "under"}'


class Anchor(NamedTuple):
    sort: str
    place: str
    """A file, folder or glob, from the top of the checkout. Empty for the top itself."""
    text: str = ""
    """The quote, symbol or word."""
    seen: str = ""
    """What the code showed when the answer was given: a count or a hash."""

    @property
    def is_in_file(self) -> bool:
        return self.sort in ("quote", "symbol", "signature")

    def as_json(self) -> dict[str, str]:
        place, text = _KEYS[self.sort]
        return {place: self.place or "."} | ({text: self.text} if text else {}) | {"seen": self.seen}


class Answer(NamedTuple):
    """A reader's verdict on one statement."""

    statement: str
    """The id of the passage, which changes with its text."""
    verdict: str
    anchors: tuple[Anchor, ...]
    commit: str
    """HEAD when it was given. Empty without git."""
    time: int
    is_shared: bool = False
    """It came from `anchors.jsonl`, which anybody may have written."""


def parse_anchor(given: Any) -> Anchor:
    """An anchor from its JSON, with the place as written. Raises `MceError`."""
    if not isinstance(given, dict):
        raise MceError(f"an anchor is one of {_FORMS}")
    fields = {key: value for key, value in given.items() if key != "seen"}
    if "word" in fields:
        fields.setdefault("under", ".")
    sort = next((sort for sort, keys in _KEYS.items() if set(keys) - {""} == fields.keys()), None)
    if sort is None:
        raise MceError(f"an anchor is one of {_FORMS}")
    for key, value in fields.items():
        if not isinstance(value, str) or not (value.strip() or key == "under"):
            raise MceError(f"an anchor's `{key}` must be text, and not empty")
        if len(value) > _LONGEST:
            raise MceError(f"an anchor's `{key}` has at most {_LONGEST} characters")
        if re.search(r"[\0\ud800-\udfff]" if key == "quote" else r"[\0-\x1f\ud800-\udfff]", value):
            raise MceError(f"an anchor's `{key}` holds a character that is not text")
    place, text = _KEYS[sort]
    written = fields.get(text, "").strip()
    if redact(written) != written:
        raise MceError(f"the {sort} holds a secret; anchor to the name beside it")
    return Anchor(sort, fields[place].strip(), written)


def inside(place: str) -> str | None:
    """A relative path in its plain form. None if it leaves the checkout, or is git's own."""
    plain = posixpath.normpath(place.replace("\\", "/"))
    if re.match(r"/|~/|[A-Za-z]:/|\.\.(?:/|$)", plain) or ".git" in plain.lower().split("/"):
        return None
    return "" if plain == "." else plain


def stored_anchors(given: Any) -> tuple[Anchor, ...]:
    """Anchors as `as_json` wrote them. Raises `MceError` if any is not."""
    if not isinstance(given, list) or len(given) > MOST_ANCHORS:
        raise MceError("these are no anchors")
    anchors = []
    for each in given:
        anchor = parse_anchor(each)
        place, seen = inside(anchor.place), each.get("seen")
        if place is None or not (isinstance(seen, str) and re.fullmatch(r"[a-z0-9 ]{1,32}", seen)):
            raise MceError("this is no anchor")
        anchors.append(anchor._replace(place=place, seen=seen))
    return tuple(anchors)
