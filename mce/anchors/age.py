"""What has happened since an answer was given, and when that alone is reason to ask again."""

import re
import time
from typing import NamedTuple

from mce import git
from mce.anchors.anchor import Answer
from mce.text.markup import count
from mce.workspace import Workspace

_DAY = 24 * 3600


class Perishable(NamedTuple):
    what: str
    pattern: re.Pattern[str]
    days: int
    commits: int


_NUMBER = r"\d[\d,]*+\+?|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_UNITS = (
    r"(?:milli)?seconds|minutes|hours|days|weeks|months|years|spaces|\w*bytes|bits|chars|characters|times"
)
_STATUS = Perishable(
    "a status",
    re.compile(
        r"(?-i:\b(?:TODO|WIP|TBD)\b)|🚧|⏳|^\[ \]|\bstatus\W{0,3}:|\b(?:in[ -]progress|not yet|for now|so far"
        r"|currently|at present|planned|upcoming|coming soon|blocked (?:on|by)|waiting (?:on|for)|unmerged"
        r"|next steps?|known (?:issue|bug)s?|not (?:implemented|supported|started)|still (?:open|needs?))\b",
        re.IGNORECASE,
    ),
    days=30,
    commits=100,
)
_COUNT = Perishable(
    "a count",
    re.compile(
        rf"(?<![\w.#:=/-])(?:{_NUMBER}) (?!(?:{_UNITS})\b)(?:[\w-]++ )?[a-z-]{{2,}}[^\Wsu]s\b|\d% coverage",
        re.IGNORECASE,
    ),
    days=90,
    commits=200,
)


def known_commit(workspace: Workspace, answer: Answer) -> str:
    """The commit at which an answer was given. Empty if this clone lacks it."""
    known = workspace.shared(_known)
    if answer.commit not in known:
        options = ("rev-parse", "-q", "--verify", f"{answer.commit}^{{commit}}")
        is_askable = answer.commit and workspace.history.head
        known[answer.commit] = (is_askable and git.ask(workspace.project.top, *options)) or ""
    return known[answer.commit]


def commits_since(workspace: Workspace, answer: Answer) -> frozenset[str]:
    """Those that the reader cannot have seen. Raises `GitError`."""
    if not (head := workspace.history.head):
        return frozenset()
    commit, known = known_commit(workspace, answer), workspace.shared(_since)
    limit = f"^{commit}" if commit else f"--max-age={answer.time}"
    if limit not in known:
        known[limit] = frozenset(git.lines(workspace.project.top, "rev-list", limit, head, "--"))
    return known[limit]


def why_expired(workspace: Workspace, answer: Answer, text: str) -> str:
    """Work goes on and counts grow with no change to any one place. Empty if the answer is fresh enough."""
    if answer.verdict not in ("holds", "unknown"):
        return ""
    for kind in (_STATUS, _COUNT):
        if kind.pattern.search(text):
            days, commits = int(time.time() - answer.time) // _DAY, len(commits_since(workspace, answer))
            is_at_rest = kind is _COUNT and answer.commit and not commits
            if commits >= kind.commits or (days >= kind.days and not is_at_rest):
                return (
                    f"it gives {kind.what}, last read {count(days, 'day')} and {count(commits, 'commit')} ago"
                )
    return ""


def _known(_: Workspace) -> dict[str, str]:
    return {}


def _since(_: Workspace) -> dict[str, frozenset[str]]:
    return {}
