"""When a committed document was begun. One begun long after a removal does not mean the thing removed."""

from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.history.reader import History
from mce.memory.document import Document
from mce.workspace import Workspace

# Notes are often committed some days after they were written.
_GRACE_SECONDS = 14 * 24 * 3600


class Ages:
    def __init__(self, workspace: Workspace) -> None:
        self._history = workspace.history
        self._tree = workspace.shared(Tree)
        self._begun: dict[str, int] = {}

    def began_after(self, document: Document, verdict: Verdict) -> bool:
        """False if the history does not tell."""
        path = self._tree.path_of(document)
        if not path or verdict.commit is None:
            return False
        if path not in self._begun:
            self._begun[path] = _first_commit_time(path, self._history)
        return self._begun[path] > verdict.commit.time + _GRACE_SECONDS


def _first_commit_time(path: str, history: History) -> int:
    """Under this name or an earlier one. 0 if it was never committed, or is older than what was read."""
    time, seen = 0, set()
    while path not in seen:
        seen.add(path)
        first = history.first_event(path)
        if first is None:
            return 0
        time, path = first.commit.time, first.path
    return time
