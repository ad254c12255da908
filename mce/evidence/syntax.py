"""Reading code by its text, in any language: its words and what a line defines."""

import re
from collections.abc import Iterator

_C_LIKE = (
    "astro c cc cjs cpp cs cts cu cxx dart go gradle groovy h hh hpp java js jsx kt kts m mjs mm mts php "
    "proto rs scala sol svelte swift ts tsx vue zig"
)
_HASHED = "bash cr ex exs fish gd jl nim pl pm py pyi r rake rb sh zsh"
_POWERSHELL = "ps1 psm1"
_DASHED = "elm hs lua luau sql"
SOURCE_EXTENSIONS = frozenset(f"{_C_LIKE} {_HASHED} {_POWERSHELL} {_DASHED}".split())

_STRING = rb"""("(?<!\\")(?:[^"\\\n]|\\.)*+"|'(?<!\\')(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""


def _keeping(extra: bytes) -> bytes:
    return bytes(
        byte if bytes([byte]).isalnum() or byte in extra or byte > 127 else 32 for byte in range(256)
    )


_SPLITS = (_keeping(b"_.-"), _keeping(b"_-"), _keeping(b"_"))

_MODIFIER = (
    r"(?:(?:export|default|declare|pub(?:\([a-z ]+\))?|public|private|protected|internal|static|final"
    r"|abstract|async|unsafe|open|override|sealed|data|partial|virtual|suspend|local|readonly|inline) ++)"
)
_KEYWORD = (
    "def|defp|defmodule|class|func|fn|fun|struct|enum|trait|interface|type|module|protocol|record|object"
    "|message|sub|macro_rules!|#define"
)
_NAME = r"([A-Za-z_]\w*+)"
_AT_ANY_DEPTH = (
    r"[Ff]unction\*? ++(?:\w++[:.])?([A-Za-z_][\w-]*+)",
    rf"func \([^)]*+\) {_NAME}",  # A method in Go.
    rf"fun (?:<[^>]*+> )?(?:[\w<>?, ]++\.)?{_NAME}\(",  # Kotlin's may be generic, or extend a type.
    rf"(?:{_KEYWORD}) ++(?:self\.)?{_NAME}(?! [a-z]++ [a-z])",  # Unless it is a sentence in a comment.
    r"(?:const|static|final) (?:\w++ )?([A-Z][A-Z0-9_]++)\s*+[:=]",
    rf"{_NAME}(?:<[^>]*+>)?\([^()]*+\)(?:: [^{{;=]*+)? ?\{{\s*+$",  # `name() {`
)
_OTHERS = (
    rf"{_MODIFIER}*+(?:const|let|var|val) {_NAME}",  # Not indented, so no local variable.
    r"([A-Z_][A-Z0-9_]++)(?:: [^=]*+)? ?=(?!=)",
    rf"[ \t]*+{_MODIFIER}++(?:[\w<>\[\],.?]++ ){{1,3}}{_NAME}\(",  # A method in Java or C#.
    rf"(?:[a-z_]\w*+ ){{1,3}}\*?{_NAME}\([^;]*+$",  # A function in C, and next one in C++.
    rf"(?:[A-Za-z_][\w:<>]*+[*&]*+ ){{1,4}}[*&]?(?:\w++::)*+{_NAME}\([^;]*(?:[,({{]|\)(?: const)?)\s*+$",
    rf"[ \t]++{_MODIFIER}++(?!function\b){_NAME}(?:<[^>]*+>)?\(",  # A method with a long head.
)
_DEFINITION = re.compile(rf"[ \t]*+{_MODIFIER}*+(?:{'|'.join(_AT_ANY_DEPTH)})|{'|'.join(_OTHERS)}".encode())
# These forms are as often a local name or a library's, so they are weaker evidence than a definition.
_DECLARATION = re.compile(
    "|".join(
        (
            r"""[ \t]*+(?:[@\w.]++\()?[Nn]ame ?[:=] *+["']([a-z]\w++)["']""",  # A tool, job or the like.
            rf"[ \t]++const {_NAME} = (?:async |useCallback\(|function\b|\([^()]*+\)(?::[^=]++| )=>)",
            rf"[ \t]++(?:void|bool|boolean|int|long|float|double|[A-Z][\w.]*+(?:<[^()]*>)?[?\[\]]*+) "
            rf"{_NAME}\(.*[;{{,(]\s*+$",  # A method with no modifier, as in an interface.
            r"\t([A-Za-z]\w++) ++(?:= |[*\[\]]*+[A-Za-z][\w.\[\]*]*+\s*+(?:$|`|//|= ))",  # Go's fields.
            rf"[ \t]++{_MODIFIER}*+(?:va[lr] |let )?{_NAME}\??: ",  # A field or key.
            rf"[ \t]++(?:self\.|this\.|@){_NAME}(?:: [^=]*+)? = ",
            rf"[ \t]++{_MODIFIER}++(?:[\w<>\[\],.?]++ ){{1,3}}{_NAME} ?[;={{]",  # A field in Java or C#.
            r"[ \t]++([A-Z]\w++)(?:\([^()]*+\),\s*+$| = )",  # A member of an enum.
            r".{0,120}?(?:[Ee]nv|environ(?:\.get)?|ENV|env::var)[.(\[][\"']?([A-Z][A-Z0-9]*+_[A-Z0-9_]++)",
        )
    ).encode()
)
_LABEL = re.compile(_STRING + rb"|^[ \t]*+\w++:", re.MULTILINE)


def extension_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def words_in(source: bytes) -> set[bytes]:
    """Every identifier, hyphenated name and file name in a text."""
    whole, *finer = _SPLITS
    words = set(source.translate(whole).split())
    distinct = b" ".join(words)
    for table in finer:
        words.update(distinct.translate(table).split())
    return words


def has_word(source: bytes, word: bytes) -> bool:
    """`word in words_in(source)`, reading only the lines that may hold it."""
    return any(
        word in line.translate(table).split() for line in lines_with(source, word) for table in _SPLITS
    )


def lines_with(source: bytes, text: bytes) -> Iterator[bytes]:
    at = source.find(text)
    while at >= 0:
        end = source.find(b"\n", at)
        end = len(source) if end < 0 else end
        yield source[source.rfind(b"\n", 0, at) + 1 : end]
        at = source.find(text, end + 1)


def without_labels(source: bytes) -> bytes:
    """Code less its strings and keys, where a test's titles and mocks keep a name that is long gone."""
    return _LABEL.sub(b" ", source)


def defined_by(line: bytes) -> Iterator[str]:
    """The function, type or top-level constant that a line defines, if any."""
    if (match := _DEFINITION.match(line)) and match.lastindex:
        yield match[match.lastindex].decode()


def declared_by(line: bytes) -> str | None:
    """The field, key, member of an enum or environment variable that a line declares."""
    match = _DECLARATION.match(line)
    return match[match.lastindex].decode() if match and match.lastindex else None
