"""Reading one sort of file, such as manifests, in the checkout and at each commit that changed it."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from mce.checkout import describes_another_project, is_test
from mce.decoding import EncodingError, plain_text
from mce.evidence.manifests import MAX_BYTES
from mce.evidence.past import Past
from mce.evidence.tree import Tree
from mce.files import is_within
from mce.history.commit import Commit
from mce.memory.document import Document
from mce.workspace import Workspace

# The newest commits to one file, and the files nearest the top, that are read to find a change.
MAX_COMMITS = 400
MAX_FILES = 8

Facts = dict[str, list[str]]
"""The values that a file gives each name."""


class Change(NamedTuple):
    commit: Commit
    path: str


class Files:
    """The project's own files that `accepts` chooses by path, each as `parse` reads its text."""

    def __init__(
        self, workspace: Workspace, accepts: Callable[[str], object], parse: Callable[[str, str], Facts]
    ) -> None:
        self._workspace, self._accepts, self._parse = workspace, accepts, parse
        self._tree, self._past = workspace.shared(Tree), workspace.shared(Past)
        self.text = cache(self._text)
        self._facts = cache(self._read)

    def among(self, paths: Iterable[str]) -> list[str]:
        """Those of this sort, nearest the top first."""
        own = (p for p in paths if self._accepts(p) and not (describes_another_project(p) or is_test(p)))
        return sorted(own, key=lambda path: (path.count("/"), path))

    @cached_property
    def paths(self) -> list[str]:
        return self.among(self._tree.paths.spelling.values())

    def _text(self, path: str) -> str:
        full = self._tree.top + path
        with suppress(OSError, EncodingError):
            if path in self._tree.left_out:
                return plain_text(self._past.source("HEAD", path), "replace")
            if os.path.isfile(full) and is_within(Path(full), Path(self._tree.top)):
                with open(full, "rb") as file:
                    return plain_text(file.read(MAX_BYTES + 1), "replace")
        return ""

    def _read(self, path: str, text: str) -> Facts:
        """A file that cannot be read declares nothing."""
        with suppress(ValueError, TypeError, RecursionError):
            if 0 < len(text) <= MAX_BYTES:
                return self._parse(path, text)
        return {}

    def now(self, path: str) -> Facts:
        return self._facts(path, self.text(path))

    def at(self, revision: str, path: str) -> Facts:
        try:
            return self._facts(path, plain_text(self._past.source(revision, path), "replace"))
        except EncodingError:
            return {}

    @cached_property
    def homes(self) -> dict[str, list[str]]:
        """For each name, the files that declare it now."""
        homes: dict[str, list[str]] = {}
        for path in self.paths:
            for name in self.now(path):
                homes.setdefault(name, []).append(path)
        return homes

    def nearest(self, document: Document, paths: list[str]) -> list[str]:
        """Those in the document's own package, if any are there."""
        folder = self._tree.folder_of(document)
        for start in (f"{folder}/" if folder else "", self._workspace.project.prefix):
            if start and (inside := [path for path in paths if path.startswith(start)]):
                return inside
        return paths

    def change(self, question: str, paths: list[str], holds: Callable[[Facts], bool]) -> Change | None:
        """The newest commit that made `holds` untrue of one of these files. `question` names the test."""

        def search() -> tuple[Commit, str] | None:
            if any(holds(self.at("HEAD", path)) for path in paths):
                return None  # The change is not committed.
            for path in paths[:MAX_FILES]:
                for commit in self._past.commits(path)[:MAX_COMMITS]:
                    if holds(self.at(f"{commit.sha}^", path)) and not holds(self.at(commit.sha, path)):
                        return commit, path
            return None

        if not self._past.head:
            return None
        found = self._past.memo.get(f"change {question} {' '.join(paths)}", search)
        return Change(Commit(*found[0]), found[1]) if found else None
