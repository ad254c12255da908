"""The definitions that commits took out of the code, read from patches in one bounded pass."""

import os
from collections.abc import Iterator

from mce import git
from mce.checks.context import Context
from mce.checks.evidence import cache
from mce.checks.evidence.branches import Branches
from mce.checks.evidence.syntax import (
    SOURCE_EXTENSIONS,
    defined_by,
    extension_of,
    is_foreign,
    without_comments,
    words_in,
)
from mce.checks.evidence.tree import Tree
from mce.checks.evidence.verdict import Commit, Verdict
from mce.errors import GitError
from mce.index.lineage import Lineage

MAX_COMMITS = 5000
MAX_PATCH_BYTES = 256 * 1024 * 1024
MAX_LINE_BYTES = 400

_BULKY = ("vendor", "node_modules", "third_party", "dist")
_PATCH = ("-p", "-U0", "-M", "-l1000", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")


def _sources(context: Context) -> list[str]:
    """Pathspecs for the source files. Git tries each on every file of every commit, so there are few."""
    with Lineage(context.db) as lineage:
        paths = lineage.ever().union(context.shared(Tree).paths.spelling)
    folders = {part for folder in {path.rpartition("/")[0] for path in paths} for part in folder.split("/")}
    extensions = {extension_of(path) for path in paths} & SOURCE_EXTENSIONS
    return [
        *(f"*.{extension}" for extension in sorted(extensions or SOURCE_EXTENSIONS)),
        *(f":(exclude,glob)**/{folder}/**" for folder in _BULKY if folder in folders),
    ]


def removals(context: Context) -> dict[str, Verdict]:
    """For each name, the newest commit that removed a line defining it. It may be defined elsewhere still.

    A merge counts as one change to the main line, so a removal inside it is seen.
    """
    head, top = context.shared(Branches).head, context.project.top
    if not head:
        return {}
    state, answer = cache.load(context.db, "removals")
    depth = git.ask(
        top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"
    )  # Changes on a deeper fetch.
    last, _, last_depth = state.partition(" ")
    if state != f"{head} {depth}":
        is_behind = last_depth == depth and last.isalnum() and git.ask(top, "merge-base", last, head) == last
        found: dict[str, list[str | int]] = {}
        try:
            for name, commit, path in _removed(context, f"{last}..{head}" if is_behind else head):
                found.setdefault(name, [*commit, path])
        except GitError as error:
            context.warnings.append(f"symbols were checked against only a part of the history: {error}")
            answer = found
        else:
            answer = answer | found if is_behind else found
            cache.save(context.db, "removals", f"{head} {depth}", answer)
    return {name: Verdict("deleted", Commit(*row[:3]), row[3]) for name, row in answer.items()}


def _removed(context: Context, revisions: str) -> Iterator[tuple[str, Commit, str]]:
    options = (
        "--first-parent",
        "-m",
        "--diff-filter=DMR",
        f"--max-count={MAX_COMMITS}",
        "--format=%x00%H %ct %s",
    )
    commit, path, size, in_header = Commit("", 0, ""), "", 0, False
    with git.stream(
        context.project.top, "log", *options, *_PATCH, revisions, "--", *context.shared(_sources)
    ) as lines:
        for line in lines:
            size += len(line)
            sign = line[:1]
            if sign == b"-":
                if in_header:
                    path = line[4:].decode(errors="replace").strip().strip('"').removeprefix("a/")
                elif len(line) <= MAX_LINE_BYTES:
                    for name in defined_by(line[1:].removeprefix(b"\xef\xbb\xbf")):
                        if not is_foreign(path):
                            yield name, commit, path
            elif sign in b"d@":
                in_header = sign == b"d"
            elif sign == b"\0":
                if size > MAX_PATCH_BYTES:
                    context.warnings.append(f"symbols removed before {commit.stamp} were not looked for")
                    return
                sha, time, subject = line[1:].decode(errors="replace").split(" ", 2)
                commit = Commit(sha, int(time), subject.strip())


def unsettled_words(context: Context) -> set[bytes]:
    """The words that uncommitted work took out of the code, and those that unmerged branches put in."""
    branches = context.shared(Branches)
    words: set[bytes] = set()
    if branches.head:
        words |= _changed_words(context, b"-", "diff-index", *_PATCH, "HEAD")
    if branches.ahead:
        words |= _changed_words(context, b"+", "log", "--format=", *_PATCH, *branches.ahead)
    return words


def _changed_words(context: Context, sign: bytes, *command: str) -> set[bytes]:
    with git.stream(context.project.top, *command, "--", *context.shared(_sources)) as lines:
        patch = lines.read(MAX_PATCH_BYTES)
    words: set[bytes] = set()
    for file in patch.split(b"\ndiff --git "):
        header, *rest = file.split(b"\n")
        changed = b"\n".join(line[1:] for line in rest if line.startswith(sign) and line[:3] != sign * 3)
        words |= words_in(without_comments(os.fsdecode(header), changed))
    return words
