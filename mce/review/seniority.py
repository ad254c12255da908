"""Whether a note's sentence is older than a rule. Only git dates a text: an mtime changes with every copy."""

import re
from typing import NamedTuple

from mce import git
from mce.errors import GitError
from mce.memory.document import Document, once_per_document
from mce.project import Project
from mce.review.sources import spans_of

_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) \d+ \d+.*\n(?:.*\n)*?committer-time (\d+)", re.M)


class _Written(NamedTuple):
    time: int
    commit: str
    """All zeros for a line that is not committed yet, which git dates now."""


def is_older(project: Project, note: Document, said: str, rules: Document, rule: str) -> bool:
    """False if git cannot date both quotes."""
    ours = _written(project, note, said)
    if not ours or not ours.commit.strip("0"):
        return False
    theirs = _written(project, rules, rule)
    if not theirs or theirs.commit == ours.commit:
        return False
    if ours.time != theirs.time or not theirs.commit.strip("0"):
        return ours.time <= theirs.time
    return git.ask(project.top, "merge-base", "--is-ancestor", ours.commit, theirs.commit) is not None


def _written(project: Project, document: Document, quote: str) -> _Written | None:
    """The last change to any line of a quote."""
    if not (project.checkout and document.path.is_relative_to(project.top) and (lines := _blame(document))):
        return None
    numbers = (
        number
        for start, end in spans_of(document, quote)
        for number in range(document.text.count("\n", 0, start), document.text.count("\n", 0, end) + 1)
    )
    return max((lines[number] for number in numbers if number < len(lines)), default=None)


@once_per_document
def _blame(document: Document) -> list[_Written]:
    path = document.path
    options = ("--line-porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", "--contents", "-")
    try:
        output = git.run(path.parent, "blame", *options, "--", path.name, stdin=document.text.encode())
    except GitError:  # It is not tracked.
        return []
    return [_Written(int(time), commit.decode()) for commit, time in _BLAMED.findall(output)]
