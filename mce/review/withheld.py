"""The ledger holds new words with their secrets redacted. A note gets back the values that it had there."""

import re
from collections.abc import Iterable

from mce.errors import MceError
from mce.memory.document import Document
from mce.redact import PLACEHOLDER, find_withheld, redact

ADVICE = "quote only the words beside it, or edit the note by hand"

_WORDS_OF_LABEL = 4


def secret_values(text: str) -> list[str]:
    return [text[each.start : each.end] for each in find_withheld(text)]


def with_values(text: str, replaced: Iterable[tuple[Document, int, int]]) -> str:
    """`text` with each placeholder filled from the spans that it replaces. Raises `MceError` if in doubt."""
    if PLACEHOLDER not in text:
        return text
    known = [
        (_label(document.text[: secret.start]), document.text[secret.start : secret.end])
        for document, start, end in replaced
        for secret in find_withheld(document.text)
        if start <= secret.start and secret.end <= end
    ]
    if not known:
        return text
    filled, *pieces = text.split(PLACEHOLDER)
    values = []
    for piece in pieces:
        values.append(_value(_label(filled), known))
        filled += values[-1] + piece
    if len(values) > len(known):
        raise MceError(f'"text" has more secrets than the words that it replaces; {ADVICE}')
    shown = redact(filled)
    if any(value in shown for value in values):
        raise MceError(f"in the new words a secret would no longer be known as one; {ADVICE}")
    return filled


def _label(before: str) -> list[str]:
    return re.findall(r"\w+", before[-200:].casefold())[-_WORDS_OF_LABEL:]


def _value(label: list[str], known: list[tuple[list[str], str]]) -> str:
    """The only value, or else the only one that follows the same words."""
    for length in range(_WORDS_OF_LABEL + 1):
        values = {value for words, value in known if not length or words[-length:] == label[-length:]}
        if len(values) == 1:
            return values.pop()
    raise MceError(f'it is not clear which secret {PLACEHOLDER} stands for in "text"; {ADVICE}')
