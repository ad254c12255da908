"""The code as it is on disk, or as a commit had it, behind one interface."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mce import git
from mce.anchors.tokens import holds_word
from mce.evidence.pathset import PathSet
from mce.evidence.tree import Tree
from mce.files import is_within
from mce.graph import reader
from mce.hosts import FILE_NAMES
from mce.workspace import Workspace

LARGEST_FILE = 2_000_000

_PROSE_ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".asciidoc", ".org")
_PROSE_NAMES = frozenset("readme changelog changes history news notes todo contributing llms".split())


def is_document(path: str) -> bool:
    """Prose can be as wrong as the line that leans on it, and stays the same when the code changes."""
    name = posixpath.basename(path)
    stem, ending = posixpath.splitext(name.lower())
    if ending in _PROSE_ENDINGS or name in FILE_NAMES or (stem.endswith("rules") and stem[0] == "."):
        return True
    if ending == ".txt" and {"doc", "docs"} & set(path.split("/")):
        return True
    return ending in ("", ".txt") and stem in _PROSE_NAMES


class View:
    """`revision` is empty for the work tree, with the files that git tracks or would add."""

    def __init__(self, workspace: Workspace, revision: str = "") -> None:
        self._workspace, self.revision, self._top = workspace, revision, workspace.project.top
        self._read: dict[str, bytes] = {}
        self._mentioning: dict[tuple[str, str], list[str]] = {}

    @cached_property
    def paths(self) -> PathSet:
        if self.revision:
            listed = git.paths(self._top, "ls-tree", "-r", "-z", "--name-only", self.revision, "--")
            return PathSet(path for path in listed if ".code-dreaming/" not in path)
        tree = self._workspace.shared(Tree)
        files = tree.paths.spelling.values()
        return PathSet(path for path in files if os.path.lexists(tree.top + path) or path in tree.left_out)

    def has(self, path: str) -> bool:
        if self.revision:
            return self._workspace.history.existed(self.revision, path)
        return path in self.paths

    def read(self, path: str) -> bytes:
        """A text file, with no BOM or CRLF. Empty for any other, and for one that git ignores."""
        if path not in self._read:
            data = self._workspace.history.source(self.revision, path) if self.revision else self._now(path)
            is_text = len(data) <= LARGEST_FILE and b"\0" not in data
            self._read[path] = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") if is_text else b""
        return self._read[path]

    def _now(self, path: str) -> bytes:
        if path in self._workspace.shared(Tree).left_out:
            return self._workspace.history.source("HEAD", path)
        if path in self.paths.spelling:
            file = Path(self._top, self.paths.spelling[path])
            with suppress(OSError):
                is_plain = file.is_file() and not file.is_symlink() and is_within(file, self._top)
                if is_plain and file.stat().st_size <= LARGEST_FILE:
                    return file.read_bytes()
        return b""

    def source(self, path: str) -> reader.Source:
        return reader.read(path, self.read(path))

    def holds(self, path: str, word: str) -> bool:
        """Whether the file has the word outside its comments."""
        wanted = word.encode()
        return holds_word(self.read(path), wanted) and holds_word(self.source(path).code, wanted)

    def holding(self, word: str, under: str = "") -> Iterator[str]:
        """The files of code at or below a path that hold a word."""
        if (word, under) not in self._mentioning:
            self._mentioning[word, under] = sorted(self._search(word, under))
        return (p for p in self._mentioning[word, under] if not is_document(p) and self.holds(p, word))

    def _search(self, word: str, under: str) -> list[str]:
        if not self._workspace.project.checkout or self._workspace.shared(Tree).left_out:
            return [*self.paths.under(under), under] if under else list(self.paths.spelling)
        where = self.revision or "--untracked"
        options = ("grep", "-I", "-l", "-z", "-F", "-e", word, where, "--", pathspec(under))
        found = (p.removeprefix(f"{self.revision}:") for p in git.paths(self._top, *options, ok=(0, 1)))
        return [path for path in found if ".code-dreaming/" not in path]


def pathspec(path: str) -> str:
    return f":(literal){path}" if path else "."


def view_of(workspace: Workspace, revision: str = "") -> View:
    views = workspace.shared(_views)
    if revision not in views:
        views[revision] = View(workspace, revision)
    return views[revision]


def _views(_: Workspace) -> dict[str, View]:
    return {}
