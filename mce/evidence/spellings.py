"""Whether the code still spells the part of a path that a move did away with.

If it does, a sentence with the old name may describe that code, as in "the linter flags `docs/old-name/`".
"""

import re

from mce import git
from mce.checkout import is_foreign, is_test
from mce.errors import GitError
from mce.evidence.code import Code
from mce.evidence.tree import Tree
from mce.memory.claims.tokens import is_compound
from mce.workspace import Workspace


def still_spelt_in(workspace: Workspace, was: str, now: str) -> str | None:
    """A file of code that holds it, outside comments and tests. Empty if none does; None if git failed."""
    code = workspace.shared(Code)
    try:
        found: str = code.memo.get(f"spelt {was} {now}", lambda: _search(workspace, was, now))
    except GitError:
        return None
    return found


def _search(workspace: Workspace, was: str, now: str) -> str:
    code, patterns = workspace.shared(Code), _lost_parts(workspace.shared(Tree), was, now)
    if not patterns:
        return ""
    options = [word for parts in patterns for word in ("-e", max(parts, key=len))]
    holders = git.paths(workspace.project.top, "grep", "-lzIF", "--untracked", *options, "--", ok=(0, 1))
    spelt = "|".join(r"[/\\]+".join(map(re.escape, parts)) for parts in patterns)
    pattern = re.compile(rf"(?<![\w-])(?:{spelt})(?![\w-])".encode(errors="surrogateescape"))
    for path in holders:
        # An ignore file lists old names for the sake of old checkouts.
        if is_test(path) or is_foreign(path) or path.endswith("ignore"):
            continue
        if pattern.search(code.read(path)) and pattern.search(code.parsed(path).code):
            return path
    return ""


def _lost_parts(tree: Tree, was: str, now: str) -> list[list[str]]:
    """Runs of the old path's parts. A plain word, or the name of another file, needs a neighbour to tell."""
    parts, kept = was.split("/"), set(now.split("/"))
    runs = []
    for position, part in enumerate(parts):
        if part in kept:
            continue
        if (is_compound(part) or re.search(r"[.-]", part)) and not tree.paths.ending_in(part):
            runs.append([part])
        else:
            pairs = (parts[max(position - 1, 0) : position + 1], parts[position : position + 2])
            runs += [pair for pair in pairs if len(pair) == 2 and not tree.paths.ending_in("/".join(pair))]
    return runs
