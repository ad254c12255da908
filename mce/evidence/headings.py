"""Verdicts on links to a heading."""

import posixpath
from functools import cache

from mce.evidence.past import MAX_VERSIONS
from mce.evidence.tree import Tree
from mce.evidence.verdict import ELSEWHERE, MISSING, PRESENT, UNKNOWN, Verdict
from mce.memory.document import Document, read_document
from mce.text.anchors import Anchors
from mce.workspace import Workspace


class Headings:
    """A verdict's `was` is the file that lacks the heading."""

    def __init__(self, workspace: Workspace) -> None:
        self._tree, self._history = workspace.shared(Tree), workspace.history
        self._in_text = cache(Anchors)
        self._on_disk = cache(self._read)
        self._lost = cache(self._loss)
        self._successors: dict[tuple[str, str], str | None] = {}

    def judge(self, document: Document, file: str, anchor: str) -> Verdict:
        """`file` is as the document writes it, and empty for the document itself."""
        path = self._find(document, file) if file else self._tree.path_of(document)
        anchors = self._on_disk(path) if file else self._in_text(document.text)
        if anchors is None or not path:
            return UNKNOWN
        return PRESENT if anchor in anchors else self._lost(path, anchor)

    def successor(self, path: str, anchor: str) -> str | None:
        """The anchor that a heading which was judged to be gone seems to have now."""
        return self._successors.get((path, anchor))

    def _find(self, document: Document, file: str) -> str:
        bases = (self._tree.folder_of(document), self._tree.project.prefix, "")
        paths = (posixpath.normpath(f"{base}/{file}").lstrip("/") for base in bases if base is not None)
        return next((path for path in paths if path in self._tree.paths.spelling), "")

    def _read(self, path: str) -> Anchors | None:
        place = self._tree.project.top / path
        document = read_document(place) if path and not place.is_symlink() else None
        return self._in_text(document.text) if isinstance(document, Document) else None

    def _at(self, revision: str, path: str) -> Anchors:
        return self._in_text(self._history.source(revision, path).decode(errors="replace"))

    def _loss(self, path: str, anchor: str) -> Verdict:
        if anchor in self._at("HEAD", path):
            return ELSEWHERE
        for commit in self._history.commits(path)[:MAX_VERSIONS] if self._history.head else ():
            before, after = self._at(f"{commit.sha}^", path), self._at(commit.sha, path)
            if anchor in before and anchor not in after:
                now = self._at("HEAD", path)
                new = before.renamed(anchor, now) or before.renamed(anchor, after)
                self._successors[path, anchor] = new if new and new in now else None
                return Verdict("deleted", commit, path)
        return MISSING._replace(was=path, doubt=f"no heading of `{path}` has the anchor `#{anchor}`")
