"""One thing that was looked up for a line, and the ways to write it down."""

import posixpath
import re
from dataclasses import dataclass

from mce.checks.finding import Doubt, Finding
from mce.text.markup import one_line
from mce.workspace import Workspace

Anchor = dict[str, str]
"""As a reader would hand it in, such as `{"file": "cart.py", "symbol": "total"}`."""

# What a clue is worth to a reader. The budget goes to the higher ones first.
DIFFERS = 1.0
"""It does not fit what the line says."""
SETTLES = 0.6
"""It is the very thing that the line describes."""
HELPS = 0.3
BACKGROUND = 0.12

LONGEST_QUOTE = 140
COMMENT = re.compile(r"//|/\*|\*|#(?!\[|define|!)|<!--|--\s|\"\"\"")
_SENTENCE = re.compile(r"(?:(?<![\w-])[A-Za-z][a-z]++,? ){4}|\\`")
_FAINT = 0.1


@dataclass(frozen=True)
class Clue:
    line: int
    text: str = ""
    """Empty if there is nothing to add to what the line says."""
    worth: float = 0
    ref: str = ""
    """The reference that was looked up, as written."""
    is_found: bool = False
    anchor: Anchor | None = None
    is_match: bool = False
    """It only shares words with the line, so its anchor serves where no reference gives one."""
    is_settled: bool = False
    """The reference's words need no search in the code."""
    place: str = ""
    """The definition that `text` is a part of. It is printed once for all parts."""


def is_faint(doubt: Doubt | Finding) -> bool:
    """Whether the line is hardly likelier to be wrong than any other."""
    return isinstance(doubt, Doubt) and doubt.score < _FAINT


def reason_to_print(doubt: Doubt) -> str:
    """Empty if a reader could act on none of its reasons."""
    return next((why for why in doubt.why if why not in doubt.vague), "")


def is_prose(code: str) -> bool:
    """Whether a line of a code file is a comment, or a sentence as in a help text."""
    return bool(COMMENT.match(code) or _SENTENCE.search(code))


def shown(workspace: Workspace, path: str) -> str:
    """A path of the checkout, from the project's folder."""
    prefix = workspace.project.prefix
    return posixpath.relpath(f"/{path}", f"/{prefix}") if prefix else path


def quoted(workspace: Workspace, path: str, code: str, limit: int = LONGEST_QUOTE) -> str:
    return f"{shown(workspace, path)}: {one_line(code, limit)}"


def quote_anchor(workspace: Workspace, path: str, code: str) -> Anchor | None:
    """None if the code holds a secret, or is too long to be a quote."""
    if not code or one_line(code, 2 * LONGEST_QUOTE) != " ".join(code.split()):
        return None
    return {"file": shown(workspace, path), "quote": code}


def some_of(names: list[str], most: int = 12) -> str:
    more = len(names) - most
    return " ".join(names[:most]) + (f" +{more} more" if more > 0 else "")
