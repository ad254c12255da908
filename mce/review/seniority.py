"""Whether a note's sentence is older than a rule. Only git dates a text: an mtime changes with every copy."""

import sys

from mce import git
from mce.errors import GitError
from mce.history.blame import blame
from mce.history.commit import Commit
from mce.memory.document import Document, once_per_document
from mce.project import Project
from mce.review.sources import spans_of

_NOT_COMMITTED = Commit("", sys.maxsize, "")  # Newer than every commit.


def is_older(project: Project, note: Document, said: str, rules: Document, rule: str) -> bool:
    """False if git cannot date both quotes."""
    ours = _last_change(project, note, said)
    if not ours or ours == _NOT_COMMITTED:
        return False
    theirs = _last_change(project, rules, rule)
    if not theirs or theirs == ours:
        return False
    if ours.time != theirs.time:
        return ours.time < theirs.time
    return git.ask(project.top, "merge-base", "--is-ancestor", ours.sha, theirs.sha) is not None


def _last_change(project: Project, document: Document, quote: str) -> Commit | None:
    """The newest commit to any line of a quote."""
    if not (project.checkout and document.path.is_relative_to(project.top) and (lines := _blame(document))):
        return None
    numbers = (
        number
        for start, end in spans_of(document, quote)
        for number in range(document.text.count("\n", 0, start), document.text.count("\n", 0, end) + 1)
    )
    commits = (lines[number] or _NOT_COMMITTED for number in numbers if number < len(lines))
    return max(commits, key=lambda commit: (commit.time, commit.sha), default=None)


@once_per_document
def _blame(document: Document) -> list[Commit | None]:
    try:
        return blame(document.path.parent, document.path.name, document.text)
    except GitError:  # It is not tracked.
        return []
