"""The commit that took a task out of its manifest."""

import re
from collections.abc import Iterator
from pathlib import Path

from mce import git
from mce.checkout import describes_another_project
from mce.evidence.manifests import Manifest, parse
from mce.evidence.verdict import MISSING, UNKNOWN, Verdict
from mce.history import log
from mce.history.commit import Commit
from mce.history.log import Change
from mce.history.reader import History

# The newest commits that are read, of those whose change to a manifest mentions the name.
MAX_COMMITS = 200
MAX_MANIFESTS = 2000

_ALIKE = 0.7


def removal(history: History, top: Path, family: str, name: str, paths: list[str]) -> Verdict:
    """What became of a task that these manifests lack. Git walks far faster with paths than with globs."""
    specs = [f":(top,literal){path}" for path in paths if not describes_another_project(path)]
    if not 0 < len(specs) <= MAX_MANIFESTS:
        return UNKNOWN
    uncommitted = git.paths(top, "diff-index", "-z", "--name-only", "HEAD", "--", *specs)
    if any(name in parse(family, path, history.source("HEAD", path)).tasks for path in uncommitted):
        return UNKNOWN
    # A task that is a file need not hold its own name.
    word = name.rpartition(":")[2] if family == "rake" else name
    search = [] if family == "mise" else [f"-G{word.replace('.', '[.]')}"]
    was_seen = False
    for walk in (["--no-merges"], ["--merges", "-m"]):
        changes = list(_changes(top, [*walk, "--full-history", *search, "HEAD", "--", *specs]))
        if was_seen:  # A merge dropped it. Later merges of older branches only seem to do so again.
            changes.reverse()
        for commit, change in changes:
            path = change.path
            before = parse(family, path, history.blob(change.old_blob))
            after = parse(family, path, history.blob(change.new_blob))
            if name in after.tasks and name not in before.tasks:
                was_seen = True
            if name in before.tasks and name not in after.tasks:
                if family == "npm" and re.match(rf"(?:npx )?{re.escape(name)}(?: |$)", before.tasks[name]):
                    return UNKNOWN  # It only wrapped the program of that name, which may still run.
                return Verdict("deleted", commit, path, _successor(name, before, after))
        if len({commit for commit, _ in changes}) == MAX_COMMITS:
            return UNKNOWN
        if not was_seen:
            return MISSING
    return UNKNOWN


def _changes(top: Path, selection: list[str]) -> Iterator[tuple[Commit, Change]]:
    for entry in log.read(top, "--raw", "--no-renames", "--text", f"--max-count={MAX_COMMITS}", *selection):
        yield from ((entry.commit, change) for change in entry.changes)


def _successor(name: str, before: Manifest, after: Manifest) -> str | None:
    """The one task that came in the same commit with much the same body."""
    from difflib import SequenceMatcher

    def words(task: str, body: str) -> list[str]:
        return re.findall(r"\w+", body[:2000].replace(task, "_"))

    old = words(name, before.tasks[name])
    scores = {
        new: 1.0 if body == before.tasks[name] else SequenceMatcher(None, old, words(new, body)).ratio()
        for new, body in after.tasks.items()
        if old and new not in before.tasks
    }
    best = [new for new, score in scores.items() if score >= _ALIKE and score == max(scores.values())]
    return best[0] if len(best) == 1 else None
