"""Telling our output from what people and agents wrote, so that it never counts as a note, a rule or code."""

import re
from pathlib import Path

SIGNATURE = "<!-- Written by code-dreaming; the next dream may replace it. -->"

_INBOX_NAME = re.compile(r"dream-agent-.*\.report\.md|conflict-[0-9a-f]{8,}\.md")
_SIGNED_NAMES = frozenset({"DREAMS.md", "POINTER.suggested.md", "dream-index.md"})

# How each kind of output begins. Source code that only quotes one, as a test may, begins otherwise.
_START = re.compile(
    rb"[\s\xef\xbb\xbf]*+(?:[{\[]\s*+[{\"]|::\w++ |warning: |# Conflict |<!-- Written|\S+:\d+[: ] )"
)
_PATCH = re.compile(rb"(?:\xef\xbb\xbf)?diff --git ")
# No mark is tied to a line's start, since a build log puts a time there.
_MARKS = tuple(
    re.compile(pattern)
    for pattern in (
        rb"<!-- Written by code-dreaming",  # Reports and scans.
        rb"A note is at odds with an approved rule: ",  # A conflict's page.
        rb'"mceFinding/v1"|"name": ?"code-dreaming",\s*+"version": ?"[^"]*+",\s*+"rules"',  # SARIF.
        rb",line=\d++,title=[a-z-]++::|::warning title=mce check::",  # GitHub's annotations.
        rb":\d++: (?:stale-[a-z]++ |[a-z-]++ .{0,400}+\n.{0,40}  (?:proof|says): )",  # Findings as text.
        rb"Absent, but not proved stale: ",  # The warning in a shallow clone.
        rb":\d++  (?:[a-z]++ [\w.:]++|[^\s:]++::\S++)\r?\n",  # Symbols and calls, from `mce query`.
    )
)
_COLOUR = re.compile(rb"\x1b\[[\d;]*+m")
# The keys that mark our JSON, however it was reformatted or filtered.
_JSON_KEYS = (
    ("kind", "severity", "ref", "proof", "suggestion"),  # A finding.
    ("qualified", "end_line", "signature"),  # A symbol.
    ("target_file", "target_line", "target_end_line"),  # An edge.
    ("evidence", "detail", "origin", "decided"),  # A proposal.
    ("suggested_instruction", "distinct_conversation_count"),  # A pattern.
    ("fixes", "diff", "undone_by"),  # A change in the log.
    ("findings", "score", "omitted_findings"),  # A recalled note.
    ("findings", "files", "ignored", "warnings"),  # A check.
    ("report", "shortlist", "dream_index"),  # A dream.
    ("conversation_id", "message_id", "confidence"),  # A signal.
)


def reads_as_own_output(content: bytes, *, anywhere: bool) -> bool:
    """Whether a file, whatever its name, holds what one of our commands printed or wrote, or a patch.

    Unless it may stand `anywhere`, as in a log, the output must begin the file.
    """
    if _PATCH.match(content):
        return True
    if not (anywhere or _START.match(content)):
        return False
    plain = _COLOUR.sub(b"", content)
    if any(mark.search(plain) for mark in _MARKS):
        return True
    return any(all(f'"{key}":'.encode() in plain for key in keys) for keys in _JSON_KEYS)


def is_own_name(path: Path) -> bool:
    return path.name in _SIGNED_NAMES or bool(_INBOX_NAME.fullmatch(path.name))


def is_own_output(path: Path) -> bool:
    """Other tools also write a `DREAMS.md`, so a common name counts only with our signature."""
    if path.name not in _SIGNED_NAMES:
        return is_own_name(path)
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.read(200)
    except OSError:
        return False
