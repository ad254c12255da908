"""Recognising a note in other text: by its file name, or by a quote."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mce.memory.document import Document
from mce.memory.links import fold, link_target
from mce.redact import redact

_RUN = 5
_SHORTEST = 12
_NAME = re.compile(r"[\w.%+-]+")


class Traces:
    """A quote is five words in a row, or all of a shorter line, whatever the markup."""

    def __init__(self, versions: Iterable[tuple[Path, bytes]]) -> None:
        self._names: set[str] = set()
        self._phrases: set[tuple[str, ...]] = set()
        for path, data in versions:
            note = Document(path, data.decode(errors="replace"), 0)
            self._names |= {fold(path.name), fold(link_target(path, path))}
            values = (item.value for item in note.front.fields if " " in item.value)
            text = "\n".join([*values, note.body])
            for line in {*text.splitlines(), *redact(text).splitlines()}:
                runs = _runs(words := _words(line), min(len(words), _RUN))
                self._phrases.update(run for run in runs if sum(map(len, run)) >= _SHORTEST)
        self._lengths = set(map(len, self._phrases))
        self._odd_names = [name for name in self._names if not _NAME.fullmatch(name)]

    def named_in(self, text: str) -> bool:
        text = fold(text.replace("\\_", "_"))
        names = (name.rstrip(".") for name in _NAME.findall(text))
        return not self._names.isdisjoint(names) or any(name in text for name in self._odd_names)

    def quoted_in(self, text: str) -> bool:
        words = _words(text)
        return any(not self._phrases.isdisjoint(_runs(words, length)) for length in self._lengths)

    def found_in(self, text: str) -> bool:
        return self.named_in(text) or self.quoted_in(text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)
