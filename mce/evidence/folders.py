"""What a folder holds now, what it held when a line was written, and each state in between."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from mce import git
from mce.checkout import is_foreign
from mce.errors import GitError
from mce.evidence.authorship import written_in
from mce.evidence.past import MAX_VERSIONS, Past
from mce.evidence.paths import Paths
from mce.evidence.tree import Tree
from mce.history.commit import Commit
from mce.history.events import Event
from mce.memory.document import Document
from mce.workspace import Workspace

_MOST_FILES = 20_000

Files = frozenset[str]
"""The paths of all files below a folder, relative to it."""


@lru_cache(maxsize=1024)
def entries_in(files: Files) -> set[str]:
    """A folder's own files, and its subfolders with a final slash. Hidden ones are left out."""
    return {"".join(path.partition("/")[:2]) for path in files if not path.startswith(".")}


@lru_cache(maxsize=1 << 16)
def stem_of(name: str) -> str:
    """A file's or folder's name as a list would give it: no extension, and any case or separator of words."""
    return name.rstrip("/").lstrip(".").partition(".")[0].lower().replace("-", "").replace("_", "")


class Folders:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._tree = workspace, workspace.shared(Tree)
        self.now = cache(self._now)
        self._at = cache(self._at_commit)
        self._changes = cache(self._comings_and_goings)

    def _now(self, folder: str) -> Files:
        return frozenset(path[len(folder) + 1 :] for path in self._tree.paths.under(folder))

    @cached_property
    def holding(self) -> dict[str, set[str]]:
        """For each stem, the folders that have such an entry."""
        holders = defaultdict(set)
        for path in (*self._tree.paths.spelling, *self._tree.paths.folders):
            folder, _, name = path.rpartition("/")
            if folder and not is_foreign(path):
                holders[stem_of(name)].add(folder)
        return dict(holders)

    def when_written(self, document: Document, at: int, folder: str) -> Files | None:
        """The folder as the commit that wrote a line had it. None if git does not date the line."""
        sha = written_in(self._workspace, document, at)
        return self._at(sha, folder) if sha else None

    def committed(self, folder: str) -> Files:
        """The folder without uncommitted work."""
        return self._at("HEAD", folder) or frozenset()

    def _at_commit(self, revision: str, folder: str) -> Files | None:
        past = self._workspace.shared(Past)
        if not past.head:
            return None
        arguments = ("ls-tree", "-rz", "--name-only", revision, "--", f"{folder}/")
        try:
            paths = git.paths(past.top, "--literal-pathspecs", *arguments)
        except GitError:
            return None
        return frozenset(path[len(folder) + 1 :] for path in paths)

    def earlier(self, folder: str) -> Iterator[tuple[Commit, Files]]:
        """Each commit that added or removed files, newest first, with the folder as it was before."""
        files = set(self.committed(folder))
        for commit, events in self._changes(folder):
            for path, event in events:
                (files.add if event.leaves(path) else files.discard)(path[len(folder) + 1 :])
            yield commit, frozenset(files)

    def _comings_and_goings(self, folder: str) -> list[tuple[Commit, list[tuple[str, Event]]]]:
        paths = {*self._tree.paths.under(folder), *self._workspace.shared(Paths).gone.under(folder)}
        by_commit = defaultdict(list)
        for path in sorted(paths) if len(paths) <= _MOST_FILES else ():
            for event in self._workspace.history.events(path):
                if event.status != "M":
                    by_commit[event.commit].append((path, event))
        newest_first = sorted(by_commit.items(), key=lambda each: -each[1][0][1].order)
        return newest_first[: MAX_VERSIONS * 5]
