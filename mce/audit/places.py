"""Short names for lines, as the text form of a batch gives them: `kqzmb:12`, or `kqzmb:3-40,44`.

The letters are a tag made from the file's path and text, so a line number never reaches a changed file.
A number after them (`kqzmb57`) is the first open line that the batch left out.
"""

import hashlib
import re
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from mce.errors import MceError
from mce.memory.document import Document
from mce.workspace import Workspace

_SHORT, _LONG = 5, 12
_PLACES = re.compile(r"([a-z]+)(\d{0,9}):(.*)", re.DOTALL)
_RANGE = re.compile(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*")


class Lines(NamedTuple):
    document: Document
    first: int
    last: int
    left_out: int | None
    """From this line on, the reader was shown only some statements."""

    def reaches(self, line: int, end: int) -> bool:
        """Whether the reader means the statement on these lines. A range vouches for nothing unseen."""
        if self.left_out is not None and line >= self.left_out:
            return line <= self.first <= end or line <= self.last <= end
        return line <= self.last and self.first <= end


def tags(workspace: Workspace) -> dict[Path, str]:
    long = {}
    for path, document in workspace.memory.documents.items():
        digest = hashlib.sha256(f"{path}\0{document.text}".encode(errors="surrogatepass")).digest()
        long[path] = "".join(ascii_lowercase[byte % 26] for byte in digest[:_LONG])
    uses = Counter(tag[:_SHORT] for tag in long.values())
    return {path: tag if uses[tag[:_SHORT]] > 1 else tag[:_SHORT] for path, tag in long.items()}


def _tagged(workspace: Workspace) -> dict[str, Document]:
    return {tag: workspace.memory.documents[path] for path, tag in workspace.shared(tags).items()}


def lines_named(workspace: Workspace, name: str) -> list[Lines] | None:
    """None if `name` is another sort of id."""
    if not (match := _PLACES.fullmatch(name.strip().lower())):
        return None
    if not (document := workspace.shared(_tagged).get(match[1])):
        raise MceError(f"no file has the tag {match[1]}; if it has changed, run `mce audit` again")
    found = []
    for part in match[3].split(","):
        if not (ends := _RANGE.fullmatch(part)) or int(ends[1]) > int(ends[2] or ends[1]):
            raise MceError(f"give lines as in {match[1]}{match[2]}:3-40,44")
        found.append(
            Lines(document, int(ends[1]), int(ends[2] or ends[1]), int(match[2]) if match[2] else None)
        )
    return found


def short_names(workspace: Workspace) -> dict[Path, str]:
    """A note outside the project has a long path. Its name is enough, if no other document has it."""
    uses = Counter(path.name for path in workspace.memory.documents)
    outside = (
        each.path for each in workspace.memory.notes if not each.path.is_relative_to(workspace.project.root)
    )
    return {path: path.name for path in outside if uses[path.name] == 1}


def name_of(workspace: Workspace, path: Path) -> str:
    return workspace.shared(short_names).get(path) or workspace.project.show(path)
