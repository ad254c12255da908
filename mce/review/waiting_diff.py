"""What waits for a person as one summary and one diff. It is to be read, and is no patch."""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from mce.gc.overlay import FileChange
from mce.project import Project
from mce.redact import redact
from mce.review.kinds.retire import Rewrite
from mce.review.waiting import Entry, Waiting
from mce.text.markup import count, one_line

_MAX_REASON = 240
_MAX_QUOTE = 400
_SHORT_LINE = 100
_WORDS_AROUND = 4
_MOST_REMOVED = 8
"""Of a note that is rewritten, where what matters is what stays."""


def summary(waiting: Waiting) -> str:
    entries = waiting.entries
    if not entries:
        return "No change waits for a decision."
    files = {change.path for entry in entries for change in entry.changes} | {each.path for each in entries}
    archived = sum(entry.archives for entry in entries)
    fixes = sum(not entry.proposal and not entry.archives for entry in entries)
    parts = [
        count(proposed, "proposal") if (proposed := len(entries) - archived - fixes) else "",
        count(fixes, "safe fix", "safe fixes") if fixes else "",
        f"{count(archived, 'note')} to archive" if archived else "",
    ]
    return (
        f"{count(len(entries), 'change')} in {count(len(files), 'file')}: {', '.join(filter(None, parts))}."
    )


def render(project: Project, waiting: Waiting) -> str:
    lines = [summary(waiting)]
    for path, entries in groupby(waiting.entries, lambda each: None if each.archives else each.path):
        lines += ["", f"## {one_line(project.show(path)) if path else 'To archive'}"]
        for entry in entries:
            lines += [_heading(project, entry), *_diff(project, entry)]
    if waiting.conflicts:
        lines += ["", "## Conflicts: which side holds?"]
    for conflict in waiting.conflicts:
        lines.append(f"{conflict.id}: {one_line(conflict.rationale or conflict.title, _MAX_REASON)}")
        lines += [
            f"  {one_line(s.place)} {one_line(waiting.lines[s], _MAX_QUOTE)}" for s in conflict.evidence
        ]
    if waiting.records:
        files = " and ".join(one_line(project.show(path)) for path in waiting.records)
        lines += ["", f"Applying also records the verified lines in {files}, to be committed."]
    if waiting.others:
        lines += [
            "",
            f"Not shown: {count(waiting.others, 'proposal')} to decide one by one; see `mce review`.",
        ]
    return "\n".join(lines)


def as_json(project: Project, waiting: Waiting) -> dict[str, Any]:
    changes = [
        {
            "number": entry.number,
            "file": project.show(entry.path),
            "proposal": entry.proposal and entry.proposal.id,
            "reason": redact(entry.reason),
            "archives": entry.archives,
            "persona": entry.is_persona,
            "diff": "\n".join(_diff(project, entry)),
        }
        for entry in waiting.entries
    ]
    conflicts = [each.as_json() for each in waiting.conflicts]
    return {"view": waiting.view, "changes": changes, "conflicts": conflicts, "others": waiting.others}


def _heading(project: Project, entry: Entry) -> str:
    labels = {
        "safe fix": not entry.proposal,
        "approved before": entry.proposal and entry.proposal.status == "approved",
        "changes no text": not entry.changes,
        "persona: taken only by its number": entry.is_persona,
        f"clashes with {entry.clashes_with}": entry.clashes_with,
    }
    remarks = "".join(f" ({label})" for label, applies in labels.items() if applies)
    note = f"{one_line(project.show(entry.path))}: " if entry.archives else ""
    return f"[{entry.number}] {note}{one_line(entry.reason, _MAX_REASON)}{remarks}"


def _diff(project: Project, entry: Entry) -> Iterator[str]:
    """Its own file first. An archived note's text is left out."""
    if entry.proposal and not entry.changes:
        yield from (f"  {each.line}: {one_line(each.quote, _MAX_QUOTE)}" for each in entry.proposal.evidence)
    for change in sorted(entry.changes, key=lambda each: each.path != entry.path):
        if change.path != entry.path:
            yield f"  and {'archive' if change.after is None else 'in'} {one_line(project.show(change.path))}"
        if change.after is None:
            continue
        if isinstance(entry.proposal, Rewrite) and change.path == entry.path:
            yield from _rewritten(change, entry.proposal)
        else:
            yield from _changed_lines(change)


def _rewritten(change: FileChange, proposal: Rewrite) -> Iterator[str]:
    """A note that loses many lines is shown by its whole new text."""
    lines = list(_changed_lines(change))
    if (removed := sum(line.startswith("-") for line in lines)) <= _MOST_REMOVED:
        yield from lines
        return
    yield f"  {removed:,} lines go; `mce review show {proposal.id}` has them. The note becomes:"
    yield from (f"+{at}: {line}" for at, line in enumerate(redact(change.after or "").splitlines(), 1))


def _changed_lines(change: FileChange) -> Iterator[str]:
    """Each with its number: in the old text if it goes, and in the new if it comes."""
    old, new = (redact(text or "").splitlines() for text in (change.before, change.after))
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace" and end - start == last - first == 1:
            before, after = _around_the_change(old[start], new[first])
            yield from (f"-{start + 1}: {before}", f"+{first + 1}: {after}")
        elif tag != "equal":
            yield from (f"-{at + 1}: {old[at]}" for at in range(start, end))
            yield from (f"+{at + 1}: {new[at]}" for at in range(first, last))


def _around_the_change(old: str, new: str) -> tuple[str, str]:
    """Two long lines without the start and the end that they share, but for a few words."""
    if max(len(old), len(new)) <= _SHORT_LINE:
        return old, new
    sides = [re.findall(r"\s+|\S+\s*", line) for line in (old, new)]
    start = len(os.path.commonprefix(sides))  # noqa: RUF071
    end = len(os.path.commonprefix([words[start:][::-1] for words in sides]))  # noqa: RUF071
    start, end = max(start - _WORDS_AROUND, 0), max(end - _WORDS_AROUND, 0)
    before, after = (
        ("… " if start else "") + "".join(words[start : len(words) - end]) + ("…" if end else "")
        for words in sides
    )
    return before, after
