"""The definitions that commits took out of the code, read from patches in one bounded pass."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from mce import git
from mce.checkout import VENDOR_FOLDERS, is_foreign, is_test
from mce.errors import GitError
from mce.evidence import cache
from mce.evidence.past import Past
from mce.evidence.prefilter import declared_by, defined_by
from mce.evidence.tree import Tree
from mce.graph.languages import ending_of
from mce.graph.reader import SOURCE_ENDINGS
from mce.history import log
from mce.history.commit import Commit
from mce.memory.claims.tokens import is_compound
from mce.workspace import Workspace

MAX_COMMITS = 5000
MAX_PATCH_BYTES = 256 * 1024 * 1024
MAX_LINE_BYTES = 400
MAX_FILES_PER_NAME = 12

_WEAK = "?"  # Before a name that was declared and not defined.


def source_pathspecs(workspace: Workspace) -> list[str]:
    """Pathspecs for the source files. Git tries each on every file of every commit, so there are few."""
    paths = workspace.history.ever().union(workspace.shared(Tree).paths.spelling)
    folders = {part for folder in {path.rpartition("/")[0] for path in paths} for part in folder.split("/")}
    endings = {ending_of(path) for path in paths} & SOURCE_ENDINGS
    return [
        *(f"*{ending}" for ending in sorted(endings or SOURCE_ENDINGS)),
        *(
            f":(exclude,glob)**/{folder}/**"
            for folder in sorted({*VENDOR_FOLDERS, "dist"})
            if folder in folders
        ),
    ]


class Removal(NamedTuple):
    commit: Commit
    path: str
    is_definition: bool
    """False for a field, a key or an environment variable."""


class Removals:
    """The commits that removed a line defining a name. It may be defined elsewhere still.

    A merge counts as one change to the main line, so a removal inside it is seen.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._past = workspace.shared(Past)
        self._is_whole = True

    def of(self, name: str) -> list[Removal]:
        """The newest for each file: definitions first, and then newest first."""
        known, question = self._past.memo.answers, f"removals {name}"
        rows = known.get(question)
        if rows is None:
            commits, names = self._all
            rows = [
                [sha, *commits[sha], path, not sign]
                for sign in ("", _WEAK)
                for path, sha in names.get(sign + name, {}).items()
            ]
            if self._is_whole:
                known[question] = rows
        return [Removal(Commit(*row[:3]), *row[3:]) for row in rows]

    @cached_property
    def _all(self) -> tuple[dict[str, list[str | int]], dict[str, dict[str, str]]]:
        workspace, head, depth = self._workspace, self._past.head, self._past.depth
        if not head:
            return {}, {}
        state, answer = cache.load(workspace.db, "removals")
        if state == f"{head} {depth}":
            return answer[0], answer[1]
        last, _, last_depth = state.partition(" ")
        is_behind = (
            last_depth == depth
            and last.isalnum()
            and git.ask(workspace.project.top, "merge-base", last, head) == last
        )
        commits: dict[str, list[str | int]] = answer[0] if is_behind else {}
        earlier: dict[str, dict[str, str]] = answer[1] if is_behind else {}
        names: dict[str, dict[str, str]] = {}
        try:
            for name, commit, path in _removed(workspace, f"{last}..{head}" if is_behind else head):
                places = names.setdefault(name, {})
                if path not in places and _has_room(name, places, path):
                    places[path] = commit.sha
                    commits[commit.sha] = [commit.time, commit.subject]
        except GitError as error:
            workspace.not_checked(f"symbols were checked against only a part of the history: {error}")
            self._is_whole = False
            return commits, names
        for name, older in earlier.items():
            places = names.setdefault(name, {})
            places.update({path: sha for path, sha in older.items() if path not in places})
        if not self._past.watch.failure:
            cache.save(workspace.db, "removals", f"{head} {depth}", [commits, names])
        return commits, names


def _has_room(name: str, places: dict[str, str], path: str) -> bool:
    """Of a name that was only declared, one place is kept, and a second if the first is a test."""
    if name[0] != _WEAK:
        return len(places) < MAX_FILES_PER_NAME
    return not places or (all(map(is_test, places)) and not is_test(path))


def _names_in(line: bytes) -> list[str]:
    if names := list(defined_by(line)):
        return names
    name = declared_by(line)
    return [_WEAK + name] if name and is_compound(name) else []


def _removed(workspace: Workspace, revisions: str) -> Iterator[tuple[str, Commit, str]]:
    main_line = ("--first-parent", "-m", "--diff-filter=DMR", f"--max-count={MAX_COMMITS}", revisions)
    pathspecs = workspace.shared(source_pathspecs)
    names_in = lru_cache(maxsize=1 << 16)(_names_in)  # Most lines come again and again.
    last = None
    for patch in log.read_patches(workspace.project.top, *main_line, "--", *pathspecs, side="removed"):
        if last and patch.commit != last.commit and last.bytes_read > MAX_PATCH_BYTES:
            workspace.not_checked(f"symbols removed before {last.commit.stamp} were not looked for")
            return
        last = patch
        if not is_foreign(patch.path):
            for line in patch.lines:
                if len(line) < MAX_LINE_BYTES:
                    for name in names_in(line.removeprefix(BOM_UTF8)):
                        yield name, patch.commit, patch.path
