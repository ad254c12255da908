"""Telling paths and symbols from other words, by their spelling alone."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from mce.memory.claims.claim import Reading

MAX_LENGTH = 400

# What stands for any name: a star, `{name}` or `<name>`.
WILDCARD = re.compile(r"\*|\{[\w-]+\}|<[\w-]+>")

# Scripts that put no spaces between words, so that a path in prose ends where they begin.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
_BREAKS = r"""\s`"'|;=()\u2010-\u2027\u2190-\u27bf"""
_LETTER = rf"[^{_BREAKS}]"
_WORD = re.compile(rf"(?<!{_LETTER})[^{_BREAKS}/\\.]*+(?:/|[\\.]{_LETTER}){_LETTER}*+")
_INNER_DOT = re.compile(r"\.\S")
_PLACE = re.compile(r"(?::L?\d[\d,:/~+L–-]*|::[^/\s]+|#[^/\s]*|(?<=\w):[A-Za-z_][\w.]*(?:\(\))?)$")
_PATH = re.compile(r"(?:[A-Za-z]:/|~/(?=\w))?(?!\$)[\w.@$+*?{}\[\](),/ \u0300-\u036f\u3099\u309a-]+")
_EXTENSION = re.compile(r"(?:^|[\w*}\])])\.[A-Za-z][A-Za-z0-9_-]{0,15}$|\.\{[\w,]+\}$")
_ROOT_VARIABLE = re.compile(r"\$\{?\w*(?:ROOT|PROJECT_DIR|WORKSPACE)\}?/")
_RUST_MODULE = re.compile(r"crate(?:::\w++)++")
_BUILD_FILE = re.compile(r"[A-Z][a-z]+file")
_NAME = r"[A-Za-z_$][\w$]*+"
_SYMBOL = re.compile(rf"(?:[*&@]|new |class |def |func |fn )?({_NAME}(?:(?:\.|::|#|->){_NAME})*+)(\(.*\))?")
_CMDLET = re.compile(r"([A-Z][a-z]+(?:To|From)?-[A-Z][A-Za-z0-9]+)(?: -.*)?")
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_CALL = re.compile(r"(?<![\w$./\\-])[A-Za-z_][\w.]*+\(\)", re.ASCII)


def read_path(text: str, start: int, end: int, *, sure: bool = False) -> Reading | None:
    """Read `text[start:end]` as one path. Unless it is `sure` to be one, it must look like one."""
    if not 0 < end - start <= MAX_LENGTH:
        return None
    if text[start] == "$" and (variable := _ROOT_VARIABLE.match(text, start, end)):
        start = variable.end()
    written = text[start:end]
    if _RUST_MODULE.fullmatch(written):
        return Reading("path", written.replace("::", "."), start, end, end)
    if (":" in written or "#" in written) and (place := _PLACE.search(written)):
        written = written[: place.start()]
    name = written.replace("\\_", "_") if "/" in written else written
    name = name.replace("\\", "/").replace("…", "...")
    if not (sure or "/" in name or _EXTENSION.search(name) or _BUILD_FILE.fullmatch(name)):
        return None
    if not _PATH.fullmatch(WILDCARD.sub("*", name)) or "//" in name or not name.strip("./*"):
        return None
    return Reading("path", unicodedata.normalize("NFC", name), start, start + len(written), end)


def read_symbol(text: str, start: int, end: int, *, sure: bool = False) -> Reading | None:
    """Read `text[start:end]` as one symbol. A plain word is none, unless it is `sure` or called."""
    if end - start > MAX_LENGTH:
        return None
    if match := _CMDLET.fullmatch(text, start, end):
        return Reading("symbol", match[1], start, match.end(1), match.end(1))
    if not (match := _SYMBOL.fullmatch(text, start, end)):
        return None
    name = re.sub(r"::|#|->", ".", match[1])
    if sure or match[2] or is_compound(name) or (name[0].isupper() and not name.isupper()):
        return Reading("symbol", name, match.start(1), match.end(1), end)
    return None


@lru_cache(maxsize=1 << 16)
def is_compound(name: str) -> bool:
    """Whether a name joins several words, as no word of a language does."""
    return bool(_COMPOUND.search(name) or _CMDLET.fullmatch(name))


def paths_in(text: str, start: int, end: int) -> Iterator[Reading]:
    """The paths among the words of `text[start:end]`."""
    piece = text[start:end]
    if not ("/" in piece or "\\" in piece or _INNER_DOT.search(piece)):
        return  # Most prose has no path, and this is far quicker to see.
    if not piece.isascii():
        piece = re.sub(f"[{_UNSPACED}]", " ", piece)
    for match in _WORD.finditer(piece):
        word = match[0]
        if word.startswith("**") and not word.startswith("**/"):
            word = word.lstrip("*")
        elif word[0] == "*" and word.rstrip(".,:").endswith("*"):
            word = word[1:]
        word = word.removeprefix("@").lstrip("[")
        first = start + match.end() - len(word)
        word = word.rstrip(".,:!?]")
        if not word.endswith(("/*", "/**")):
            word = word.rstrip("*.,:")
        if reading := read_path(text, first, first + len(word)):
            yield reading


def calls_in(text: str, start: int, end: int) -> Iterator[Reading]:
    """The names written as `name()` in `text[start:end]`."""
    if text.find("()", start, end) >= 0:
        for match in _CALL.finditer(text, start, end):
            if reading := read_symbol(text, *match.span()):
                yield reading
