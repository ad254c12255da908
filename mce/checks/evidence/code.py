"""Which names the code holds now. A name that survives only in comments or documents is not held."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from mce.checks.context import Context
from mce.checks.evidence import cache
from mce.checks.evidence.syntax import SOURCE_EXTENSIONS, extension_of, without_comments, words_in
from mce.checks.evidence.tree import Tree

MAX_FILE_BYTES = 4 * 1024 * 1024

# Up to this many, looking for each name is quicker than splitting a file into words.
_FEW_NAMES = 24
_DOCUMENTS = "adoc ipynb markdown md mdc mdx pdf rst txt"
_DATA = "csv diff gif ico jpeg jpg jsonl lock log map patch png snap sum svg tsv webp woff woff2"
_NOT_CODE = frozenset(f"{_DOCUMENTS} {_DATA}".split())


def is_source(path: str) -> bool:
    return extension_of(path) in SOURCE_EXTENSIONS


def _is_code(path: str) -> bool:
    """Source, templates and settings. Data deep inside a hidden folder is a tool's record of past work."""
    extension = extension_of(path)
    is_record = extension == "json" and path.startswith(".") and path.count("/") > 1
    return extension not in _NOT_CODE and not is_record


def _may_hold(source: bytes, names: set[bytes]) -> bool:
    """A quick test that lets most files be skipped."""
    if len(names) <= _FEW_NAMES:
        return any(name in source for name in names)
    return not names.isdisjoint(words_in(source))


class Code:
    """Searches the whole checkout once for each batch of new names."""

    def __init__(self, context: Context) -> None:
        self._db = context.db
        self._tree = context.shared(Tree)

    @cached_property
    def _files(self) -> dict[str, tuple[int, int]]:
        """Each file of code, with its size and time of change."""
        files = {}
        for path in filter(_is_code, self._tree.paths.spelling.values()):
            with suppress(OSError):
                status = os.lstat(self._tree.top + path)
                if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                    files[path] = status.st_size, status.st_ctime_ns
        return files

    @cached_property
    def _state(self) -> str:
        return hashlib.sha256(ascii(self._files).encode()).hexdigest()

    @cached_property
    def _held(self) -> dict[str, bool]:
        state, held = cache.load(self._db, "held")
        return dict(held) if state == self._state else {}

    def holding(self, names: set[str]) -> set[str]:
        """Those of `names` that some code holds as a whole word."""
        if names and (new := names - self._held.keys()):
            wanted = {name.encode() for name in new}
            for path, source in self._sources():
                if _may_hold(source, wanted):
                    wanted -= words_in(without_comments(path, source))
                if not wanted:
                    break
            self._held.update((name, name.encode() not in wanted) for name in new)
            cache.save(self._db, "held", self._state, self._held)
        return {name for name in names if self._held[name]}

    def _sources(self) -> Iterator[tuple[str, bytes]]:
        for path in sorted(self._files, key=is_source, reverse=True):
            try:
                with open(self._tree.top + path, "rb") as file:
                    source = file.read(MAX_FILE_BYTES)
            except OSError:
                continue
            if b"\0" not in source[:8000]:
                yield path, source
