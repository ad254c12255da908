"""What the code did with the documents' words: which files hold them now, and which changes dropped them.

A diff for each commit would cost too much. So history is cut into a few stretches, at the commits that wrote
the most lines, and each stretch gets one diff.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.checkout import VENDOR_FOLDERS, is_foreign, is_test
from mce.checks.doubts.timeline import Timeline
from mce.evidence.words import words_in

LARGEST_FILE = 300_000
MOST_CODE = 60_000_000
MOST_DIFF = 24_000_000
"""In bytes. The oldest changes are those left unread."""
_CUTS_AT_LINES = 6
_FIXED_CUTS = (0, 20, 100, 400)
_LARGEST_EDIT = 8
_EDITS_KEPT = 40
_MOST_EXCLUDED = 1000  # A command line has a limit.

BUILD_TEXT = re.compile(r"(?:^|/)(?:(?:requirements|constraints)[^/]*|requirements/[^/]+|CMakeLists)\.txt$")
_NOT_CODE = (
    ".md", ".mdc", ".mdx", ".rst", ".lock", "-lock.json", "-lock.yaml", ".sum", ".svg", ".map", ".min.js",
    ".snap", ".csv", ".tsv", ".jsonl", ".log", ".ipynb", ".po", ".png", ".jpg", ".gif", ".webp", ".pdf",
    ".woff2", ".zip",
)  # fmt: skip
_MANIFEST = re.compile(
    r"(?:^|/)(?:(?:package|composer|deno)\.json|go\.mod|pom\.xml|pubspec\.yaml|Gemfile|Makefile|[Jj]ustfile"
    r"|Dockerfile|requirements[^/]*\.txt|\.[\w-]*(?:versions?|nvmrc)|[^/]*\.(?:toml|gradle|kts|csproj|props))$"
)
_DEFINITION = re.compile(
    rb"\b(?:def|fn|fun|func|function|class|struct|interface|enum|type|const) (?:\([^()]*+\) )?(\w++)"
)
_HUNK = re.compile(rb"\n@@ [^@\n]*+@@")
_REMOVED, _ADDED = re.compile(rb"\n-(.{0,400})"), re.compile(rb"\n\+(.{0,400})")


class Spot(NamedTuple):
    """A file's changes in one stretch: the commits from age `newest` up to, but not including, `oldest`."""

    newest: int
    oldest: int
    path: str


class Edit(NamedTuple):
    """A line of code that was changed or removed, with those of its words that a document has."""

    spot: Spot
    words: frozenset[bytes]


def is_code(path: str) -> bool:
    is_prose = path.lower().endswith(_NOT_CODE) and not BUILD_TEXT.search(path)
    return not (is_prose or is_foreign(path) or ".code-dreaming/" in path)


class Churn:
    def __init__(self, vocabulary: frozenset[bytes], files: Iterable[tuple[str, bytes]]) -> None:
        """`files` has every path, with its content if that is code."""
        self._vocabulary = vocabulary
        self.files = 0
        self.holders: Counter[bytes] = Counter()
        """How many files have each word now, in their path or their text."""
        for path, content in files:
            self.files += 1
            self.holders.update(self._words(os.fsencode(path) + b" " + content))
        self.dropped: dict[bytes, list[Spot]] = defaultdict(list)
        self.gained: dict[bytes, list[Spot]] = defaultdict(list)
        self.edits: dict[bytes, list[Edit]] = defaultdict(list)
        """By each word that the edit took out. Like the others, newest first."""
        self.manifest_edits: dict[bytes, list[Edit]] = defaultdict(list)
        self.signatures: dict[bytes, Spot] = {}
        """The latest change to the line that defines each name."""
        self.bodies: dict[bytes, Spot] = {}

    def _words(self, text: bytes) -> frozenset[bytes]:
        return self._vocabulary.intersection(words_in(text.lower()))

    def read_history(self, top: Path, timeline: Timeline, ages: Iterable[int]) -> None:
        """`ages` has one for each line. Raises `GitError`."""
        lines = Counter(ages)
        common = (age for age, _ in lines.most_common(_CUTS_AT_LINES))
        cuts = {min(age, len(timeline.commits) - 1) for age in (*_FIXED_CUTS, *common, max(lines, default=0))}
        left = MOST_DIFF
        for newest, oldest in pairwise(sorted(cuts)):
            for path, patch in _patches(top, timeline.commits[oldest].sha, timeline.commits[newest].sha):
                if is_code(path):
                    self._read_patch(Spot(newest, oldest, path), patch)
                if (left := left - len(patch)) < 0:
                    return

    def _read_patch(self, spot: Spot, patch: bytes) -> None:
        hunks = _HUNK.split(patch)[1:]
        body = b"".join(hunks)
        removed, added = (self._words(b" ".join(side.findall(body))) for side in (_REMOVED, _ADDED))
        for word in removed - added:
            self.dropped[word].append(spot)
        for word in added - removed:
            self.gained[word].append(spot)
        is_manifest = bool(_MANIFEST.search(spot.path))
        for hunk in () if is_test(spot.path) else hunks:  # The lines of tests are full of made-up values.
            for name in _DEFINITION.findall(hunk.partition(b"\n")[0]):  # Git names what encloses a hunk.
                self.bodies.setdefault(name.lower(), spot)
            old = _REMOVED.findall(hunk)
            if old and (is_manifest or len(old) <= _LARGEST_EDIT):
                self._read_edit(spot, old, b" ".join(_ADDED.findall(hunk)), is_manifest)

    def _read_edit(self, spot: Spot, old: list[bytes], new: bytes, is_manifest: bool) -> None:
        kept, edits = self._words(new), self.manifest_edits if is_manifest else self.edits
        for line in old:
            words = self._words(line)
            for word in words - kept if len(words) > 1 else ():
                if is_manifest or len(edits[word]) < _EDITS_KEPT:
                    edits[word].append(Edit(spot, words))
            if (
                (defined := _DEFINITION.search(line))
                and defined[1].lower() in kept
                and line.strip() not in new
            ):
                self.signatures.setdefault(defined[1].lower(), spot)


def _patches(top: Path, before: str, after: str) -> Iterator[tuple[str, bytes]]:
    """The patch of each file, but for those that are no code or too large. Stopping early ends git."""
    unread = [f"*{ending}" for ending in _NOT_CODE] + [f"{folder}/" for folder in sorted(VENDOR_FOLDERS)]
    scope = ["-r", before, after, "--", *(f":(exclude){each}" for each in unread)]
    scope += [f":(exclude,literal){path}" for path in _too_large(top, scope)[:_MOST_EXCLUDED]]
    with git.stream(top, "diff-tree", "-p", "-U0", "-M100%", *scope) as output:
        rest = b"\n"
        while rest:
            chunk = output.read(1 << 20)
            patches = (rest + chunk).split(b"\ndiff --git ")
            rest = patches.pop() if chunk else b""
            for patch in filter(None, patches):
                yield os.fsdecode(patch.partition(b"\n")[0].rpartition(b" b/")[2]), patch


def _too_large(top: Path, scope: list[str]) -> list[str]:
    """The changed files with a version that is too large to compare, or that the clone lacks."""
    fields = git.paths(top, "diff-tree", "--raw", "-z", "--no-renames", *scope)
    changes = zip(fields[::2], fields[1::2], strict=True)
    versions = [(blob, path) for head, path in changes for blob in head.split()[2:4] if blob.strip("0")]
    asked = "".join(f"{blob}\n" for blob, _ in versions).encode()
    sizes = git.run(top, "cat-file", "--batch-check=%(objectsize)", stdin=asked).splitlines()
    pairs = zip(versions, sizes, strict=True)
    return sorted({path for (_, path), size in pairs if not size.isdigit() or int(size) > LARGEST_FILE})
