"""The commit that made a statement about one file stop being true."""

from collections.abc import Callable

from mce.evidence.past import MAX_VERSIONS, Past
from mce.history.commit import Commit


def turning_point(past: Past, path: str, claim: str, holds_at: Callable[[str], bool]) -> Commit | None:
    """The newest commit before which `holds_at` a revision was true. None if HEAD has it so.

    `claim` names the question, so that the answer can be kept.
    """
    commits = past.commits(path)[:MAX_VERSIONS]

    def find() -> int | None:
        if holds_at("HEAD"):
            return None
        before = (number for number, each in enumerate(commits) if holds_at(f"{each.sha}^"))
        return next((number for number in before if not holds_at(commits[number].sha)), None)

    number = past.lasting.get(f"turned {claim} {path} {past.version(path)}", find)
    return None if number is None else commits[number]
