"""The statements that are being looked up, and the part of the code that they are likely about."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from mce.checkout import is_test
from mce.checks.doubts.lines import Line, lines_of
from mce.evidence.tree import Tree
from mce.memory.claims import Claim, claims_of
from mce.memory.document import Document, once_per_document
from mce.memory.passages import Passage
from mce.text.markdown import Block
from mce.workspace import Workspace

# A name that fits more files than this, such as `index.ts`, points at no part of the code.
_MOST_MATCHES = 3

CITED, NEARBY, IN_PACKAGE, ANYWHERE, IN_TESTS = range(4, -1, -1)
"""How close a file is to a line."""

_is_test = lru_cache(1 << 16)(is_test)


class Scene:
    def __init__(self, workspace: Workspace, document: Document, statements: Sequence[Passage]) -> None:
        self.workspace, self.document, self.tree = workspace, document, workspace.shared(Tree)
        self.statement_at = {line: each for each in statements for line in range(each.line, each.end + 1)}
        self._folder = self.tree.folder_of(document)
        self._around: dict[int, tuple[set[str], set[str]]] = {}

    @cached_property
    def lines(self) -> dict[int, Line]:
        every = _lines(self.document)
        return {number: every[number] for number in self.statement_at if number in every}

    def line_of(self, claim: Claim) -> int:
        """0 if the claim is in none of the statements."""
        line = self.document.line_of(claim.start)
        return line if line in self.statement_at else 0

    def text_of(self, line: int) -> str:
        """Of a very long line, the start."""
        return self.lines[line].text if line in self.lines else ""

    def found(self, claim: Claim) -> list[str]:
        """What a path points at. Of several, those in the document's own folder, if any are."""
        paths = self.tree.find(self.tree.lookup(claim, self.document))
        return [path for path in paths if path.startswith(f"{self._folder}/")] or paths

    def closeness(self, line: int, path: str) -> int:
        own, nearby = self.cited(line)
        folder = path.rpartition("/")[0]
        if path in own:
            return CITED
        if _is_test(path) and path not in nearby:
            return IN_TESTS
        if path in nearby or folder in own or folder in nearby or (folder and folder == self._folder):
            return NEARBY
        while folder := folder.rpartition("/")[0]:
            if folder == self._folder or folder in own or folder in nearby:
                return IN_PACKAGE
        return ANYWHERE

    def cited(self, line: int) -> tuple[set[str], set[str]]:
        """The files and folders that a line's statement names, and those of its lead-in and heading."""
        if line not in self._around:
            statement, by_block = self.statement_at[line], _paths_by_block(self.document)
            block, (start, end) = statement.block, statement.span
            own = [claim for claim in by_block.get(block, ()) if start <= claim.start < end]
            above = [claim for each in (block.lead, *block.headings) for claim in by_block.get(each, ())]
            self._around[line] = self._places(own), self._places(above)
        return self._around[line]

    def _places(self, claims: list[Claim]) -> set[str]:
        return {path for found in map(self.found, claims) if len(found) <= _MOST_MATCHES for path in found}


@once_per_document
def _lines(document: Document) -> dict[int, Line]:
    return {line.number: line for line in lines_of(document)}


@once_per_document
def _paths_by_block(document: Document) -> dict[Block | None, list[Claim]]:
    paths: dict[Block | None, list[Claim]] = defaultdict(list)
    for claim in claims_of(document):
        if claim.kind == "path" and claim.block:
            paths[claim.block].append(claim)
    return paths
