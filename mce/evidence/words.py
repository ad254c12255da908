"""Searching code for whole words, in any language."""

import re
from collections.abc import Iterator

_STRING = rb"""("(?<!\\")(?:[^"\\\n]|\\.)*+"|'(?<!\\')(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_LABEL = re.compile(_STRING + rb"|^[ \t]*+\w++:", re.MULTILINE)


def _keeping(extra: bytes) -> bytes:
    return bytes(
        byte if bytes([byte]).isalnum() or byte in extra or byte > 127 else 32 for byte in range(256)
    )


_SPLITS = (_keeping(b"_.-"), _keeping(b"_-"), _keeping(b"_"))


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
