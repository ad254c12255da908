"""Guessing from one line of a patch which name it may define, so that few old files need to be parsed.

A guess is no evidence: `losses.py` confirms each one.
"""

import re
from collections.abc import Iterator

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


def defined_by(line: bytes) -> Iterator[str]:
    """The function, type or top-level constant that a line defines, if any."""
    if (match := _DEFINITION.match(line)) and match.lastindex:
        yield match[match.lastindex].decode()


def declared_by(line: bytes) -> str | None:
    """The field, key, member of an enum or environment variable that a line declares."""
    match = _DECLARATION.match(line)
    return match[match.lastindex].decode() if match and match.lastindex else None
