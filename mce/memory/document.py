"""The documents that we read: notes and instruction files."""

import os
import re
import stat
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import NamedTuple, TypeVar

from mce.decoding import EncodingError, exact_text
from mce.hosts.host import Loading, Role
from mce.hosts.host import Store as Store
from mce.memory.frontmatter import Frontmatter, plain, read_frontmatter
from mce.text.markdown import Block, parse_blocks

MAX_BYTES = 2 * 1024 * 1024
INDEX_NAME = "MEMORY.md"

T = TypeVar("T")


def has_index_name(path: Path) -> bool:
    """In any letter case, as on macOS and Windows the host then finds it all the same."""
    return path.name.lower() == INDEX_NAME.lower()


@dataclass(frozen=True, eq=False)
class Document:
    """A note, or an instruction file if it has no store. `text` keeps the BOM and the line ends."""

    path: Path
    text: str
    mtime_ns: int
    store: Store | None = None
    universal: bool = False
    """All projects share it, so it is never checked against this one's code."""
    why: str = ""
    """How an instruction file was found."""
    loading: Loading = "on-demand"
    role: Role = "rules"
    bases: tuple[Path, ...] = ()
    """Other folders that its paths may start from, innermost first: its skill's, and its package's."""

    @cached_property
    def front(self) -> Frontmatter:
        return read_frontmatter(self.text)

    @cached_property
    def blocks(self) -> list[Block]:
        return parse_blocks(plain(self.text), self.front.end)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\r\n?|\n", self.text))]

    @property
    def body(self) -> str:
        return self.text[self.front.end :]

    @property
    def name(self) -> str:
        return self.front.get("name", "title")

    @property
    def description(self) -> str:
        return self.front.get("description", "subject", "summary")

    @property
    def type(self) -> str:
        return self.front.get("type").lower()

    @property
    def is_episode(self) -> bool:
        return bool(self.front.get("task"))

    @property
    def is_index(self) -> bool:
        """Whether it is the file that the host loads from its store."""
        return self.store is not None and has_index_name(self.path)

    @cached_property
    def newline(self) -> str:
        first, feed, _ = self.text.partition("\n")
        if not feed and "\r" in first:
            return "\r"
        return "\r\n" if first.endswith("\r") else "\n"

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_span(self, line: int) -> tuple[int, int]:
        """Where a line starts, and where it ends before its line end."""
        starts = self._line_starts
        start, end = starts[line - 1], starts[line] if line < len(starts) else len(self.text)
        return start, start + len(self.text[start:end].rstrip("\r\n"))

    def with_text(self, text: str) -> "Document":
        return replace(self, text=text)


def once_per_document(work: Callable[[Document], T]) -> Callable[[Document], T]:
    """Keep a function's result with the document, for as long as that lives."""
    name = f"{work.__module__}.{work.__qualname__}"

    @wraps(work)
    def remembered(document: Document) -> T:
        kept = vars(document)
        if name not in kept:
            kept[name] = work(document)
        value: T = kept[name]
        return value

    return remembered


class Unreadable(NamedTuple):
    """A file that cannot be read as it stands. It is reported and left alone."""

    path: Path
    cause: str
    store: Store | None = None


def read_document(
    path: Path, store: Store | None = None, *, universal: bool = False, why: str = ""
) -> Document | Unreadable:
    """Read a file as the hosts do: as UTF-8."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return Unreadable(path, "it is not a regular file", store)
        if status.st_size > MAX_BYTES:
            return Unreadable(path, f"it is larger than the limit of {MAX_BYTES >> 20} MiB", store)
        text = exact_text(path.read_bytes())
    except OSError as error:
        return Unreadable(path, error.strerror or str(error), store)
    except EncodingError as error:
        return Unreadable(path, str(error), store)
    if store:
        return Document(path, text, status.st_mtime_ns, store, store.universal, why, _loading(path, store))
    return Document(path, text, status.st_mtime_ns, None, universal, why)


def _loading(note: Path, store: Store) -> Loading:
    """A host loads the index of its own store, and all of a memory bank. The index leads to the rest."""
    if store.fixed_names or (store.kind in ("native", "gemini") and has_index_name(note)):
        return "always"
    return "seldom" if store.kind == "episodes" else "on-demand"
