"""Files as earlier commits had them, and the answers that hold until HEAD moves."""

import hashlib
import io
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from mce import git
from mce.errors import GitError
from mce.evidence import cache
from mce.evidence.branches import Branches
from mce.graph import reader
from mce.history.commit import Commit
from mce.history.lineage import Lineage
from mce.workspace import Workspace

# The versions of one file that are read to find the commit that made a change.
MAX_VERSIONS = 60
# Past this many lasting answers, most are about files that have changed since, and all are dropped.
MAX_LASTING = 50_000


class Past:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.watch = git.Watch()
        self.top = workspace.project.top
        self.head = workspace.shared(Branches).head
        self._sources: dict[tuple[str, str], bytes] = {}
        self._commits: dict[str, list[Commit]] = {}

    @cached_property
    def depth(self) -> str:
        """Changes when a shallow or partial clone fetches more."""
        edge = b""
        if checkout := self._workspace.project.checkout:
            with suppress(FileNotFoundError):
                edge = (checkout.common_dir / "shallow").read_bytes()
            edge += b"".join(sorted(map(bytes, checkout.common_dir.glob("objects/pack/*.promisor"))))
        return hashlib.sha256(edge).hexdigest()

    @cached_property
    def memo(self) -> cache.Memo:
        return cache.Memo(self._workspace.db, "past", f"{self.head} {self.depth}", self.watch)

    @cached_property
    def lasting(self) -> cache.Memo:
        """For answers that outlive HEAD: each question holds the `version` of the files that it is about."""
        memo = cache.Memo(self._workspace.db, "lasting", self.depth, self.watch)
        if len(memo.answers) > MAX_LASTING:
            memo.answers.clear()
        return memo

    def save(self) -> None:
        if self.head and (failure := self.watch.failure):
            self._workspace.not_checked(f"some findings may be missing, as {failure}")
        for name in ("memo", "lasting"):
            if name in vars(self):  # One that was never asked is not loaded for this.
                getattr(self, name).save()

    def version(self, path: str) -> int:
        """Changes when the history of one file does."""
        return zlib.crc32("".join(each.sha for each in self.commits(path)).encode())

    def parsed(self, revision: str, path: str) -> reader.Source:
        """A file at a revision. Empty if it was not there."""
        return reader.read(path, self.source(revision, path))

    def code(self, revision: str, path: str) -> bytes:
        """The same, without comments."""
        return self.parsed(revision, path).code

    def source(self, revision: str, path: str) -> bytes:
        self.fetch([(revision, path)])
        return self._sources.get((revision, path), b"")

    def fetch(self, versions: Iterable[tuple[str, str]]) -> None:
        """Read several (revision, path) pairs with one command."""
        new = [key for key in dict.fromkeys(versions) if key not in self._sources and "\n" not in key[1]]
        if not (new and self.head):
            return
        request = os.fsencode("".join(f"{revision}:{path}\n" for revision, path in new))
        with suppress(GitError):  # A partial clone lacks old files, and then we cannot tell.
            output = io.BytesIO(git.run(self.top, "cat-file", "--batch", stdin=request))
            for key in new:
                size = output.readline().rpartition(b" ")[2].strip()
                self._sources[key] = output.read(int(size) + 1) if size.isdigit() else b""

    def commits(self, path: str) -> list[Commit]:
        """The commits that changed a file, newest first."""
        if path not in self._commits:
            self.trace([path])
        return self._commits[path]

    def trace(self, paths: Iterable[str]) -> None:
        """Get `commits` ready for many files, as opening the index costs more than a question does."""
        if new := set(paths).difference(self._commits):
            with Lineage(self._workspace.db) as lineage:
                for path in new:
                    self._commits[path] = [Commit._make(each[:3]) for each in lineage.events(path)]
