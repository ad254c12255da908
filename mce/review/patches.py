"""Changes to files that we never edit, as patches that `git apply` takes and that hold no secret."""

import os
import re
import shlex
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, unified_diff
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from mce.files import is_within, write_atomically
from mce.gc.overlay import FileChange
from mce.project import Project, find_checkout
from mce.redact import find_withheld, redact
from mce.text.markup import portable

CONTEXT = 3
FIXES = "fixes.patch"
"""Proven repairs and approved changes."""

# Git ends a line at a line feed alone; `str.splitlines` knows ten more ends.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_PLAIN_NAME = re.compile(r"[\w./+@=,-]+", re.ASCII)


class Patch(NamedTuple):
    """A written patch, with the folder and the options that `git apply` needs for it."""

    path: Path
    base: Path
    options: tuple[str, ...]
    private: bool
    """It changes files outside the checkout."""

    @property
    def command(self) -> str:
        """Applies it from any folder."""
        return shlex.join(["git", "-C", str(self.base), "apply", *self.options, os.path.abspath(self.path)])

    @property
    def portable_command(self) -> str:
        """Applies it from `base`, on any machine."""
        return shlex.join(["git", "apply", *self.options, os.path.relpath(self.path, self.base)])

    @property
    def is_of_fixes(self) -> bool:
        return self.path.name in (FIXES, _home_name(FIXES))

    def as_json(self) -> dict[str, str]:
        return {"file": str(self.path), "command": self.command}


class Diff(NamedTuple):
    text: str
    options: list[str]
    """What `git apply` needs for it: `--unidiff-zero` if a secret left a hunk with no context after it."""
    withheld: list[tuple[Path, int]]
    """The file and line of each change that was left out because it would show a secret."""


class _Edit(NamedTuple):
    """The old lines `[start:end]` become `lines`."""

    start: int
    end: int
    lines: list[str]


def words_for(project: Project, path: Path, text: str) -> str:
    """New words for a file. One in the checkout may be committed, so they name no folder of this machine."""
    return portable(text, project.root) if is_within(path, project.top) else text


def write_patches(
    project: Project,
    inbox: Path,
    name: str,
    changes: Iterable[FileChange],
    *,
    warnings: list[str] | None = None,
    shared: bool = False,
) -> list[Patch]:
    """Write `inbox/name` for the checkout and, unless the inbox is `shared`, a patch for files outside it.

    A patch with nothing left to propose is removed. Changes that were left out are told in `warnings`.
    """
    inside: list[FileChange] = []
    outside: list[FileChange] = []
    for change in changes:
        (inside if is_within(change.path, project.top) else outside).append(change)
    written = (
        write_patch(project, inbox / name, inside, warnings=warnings),
        write_patch(project, inbox / _home_name(name), [] if shared else outside, warnings=warnings),
    )
    return [patch for patch in written if patch]


def _home_name(name: str) -> str:
    return f"{name.removesuffix('.patch')}.home.patch"


def write_patch(
    project: Project,
    path: Path,
    changes: list[FileChange],
    *,
    head: str = "",
    warnings: list[str] | None = None,
) -> Patch | None:
    """Write one patch, or remove it if it would be empty. Git skips `head`, which comes first."""
    private = not all(is_within(change.path, project.top) for change in changes)
    base = base_of(changes) if private else project.top
    diff = make_diff(changes, base)
    if warnings is not None:
        warnings += [
            f"{project.show(file)}:{line}: the line holds a secret, so {path.name} leaves it as it is"
            for file, line in diff.withheld
        ]
    if not diff.text:
        path.unlink(missing_ok=True)
        return None
    write_atomically(path, f"{head}{diff.text}".encode())
    return Patch(path, base, tuple(diff.options), private)


def diff_to_read(project: Project, changes: Iterable[FileChange]) -> str:
    """For a person, not for git: it is redacted, and shows lines that a patch would have to leave out."""
    lines: list[str] = []
    for path, before, after in changes:
        old, new = redact(before or "").splitlines(), redact(after or "").splitlines()
        source = "(new)" if before is None else project.show(path)
        target = "(archived)" if after is None else project.show(path)
        lines += unified_diff(old, new, source, target, n=1, lineterm="")
    return "\n".join(lines)


def base_of(changes: list[FileChange]) -> Path:
    """Below the top of a work tree, `git apply` silently skips paths that don't start from that top."""
    folder = Path(os.path.commonpath([os.path.dirname(os.path.realpath(each.path)) for each in changes]))
    while not folder.is_dir():
        folder = folder.parent
    checkout = find_checkout(folder)
    return checkout.top if checkout else folder


def make_diff(changes: Iterable[FileChange], base: Path) -> Diff:
    """A git-style patch with paths relative to `base`. Context stops short of any line with a secret."""
    # Git patches no file through a symbolic link, and CLAUDE.md is often one to AGENTS.md.
    by_file = {Path(os.path.realpath(change.path)): change for change in changes}
    out: list[str] = []
    options: set[str] = set()
    withheld = []
    for file, change in sorted(by_file.items()):
        old, new = _LINE.findall(change.before or ""), _LINE.findall(change.after or "")
        hidden, hidden_new = _secret_lines(old), _secret_lines(new)
        edits = []
        for start, end, first, last in _differences(old, new):
            if hidden.isdisjoint(range(start, end)) and hidden_new.isdisjoint(range(first, last)):
                edits.append(_Edit(start, end, new[first:last]))
            else:
                withheld.append((change.path, start + 1))
        if edits or (change.before is None and not new):
            out.append(_header(file.relative_to(os.path.realpath(base)), change))
            out += _hunks(old, edits, hidden, options)
    return Diff("".join(out), sorted(options), withheld)


def _secret_lines(lines: list[str]) -> set[int]:
    ends = list(accumulate(map(len, lines)))
    return {
        line
        for secret in find_withheld("".join(lines))
        for line in range(bisect_right(ends, secret.start), bisect_right(ends, secret.end - 1) + 1)
    }


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The ranges of lines that differ: line by line where they pair up, so that one secret costs one line."""
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        if end - start == last - first:
            pairs = zip(range(start, end), range(first, last), strict=True)
            yield from ((a, a + 1, b, b + 1) for a, b in pairs if old[a] != new[b])
        else:
            yield start, end, first, last


def _header(path: Path, change: FileChange) -> str:
    a, b = (_quoted(f"{side}/{path.as_posix()}") for side in "ab")
    first = f"diff --git {a} {b}\n"
    if change.after is None:
        return f"{first}deleted file mode 100644\n--- {a}\n+++ /dev/null\n"
    if change.before is not None:
        return f"{first}--- {a}\n+++ {b}\n"
    created = f"{first}new file mode 100644\n"
    return f"{created}--- /dev/null\n+++ {b}\n" if change.after else created


def _quoted(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    spelled = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(name))
    return f'"{"".join(spelled)}"'


def _hunks(old: list[str], edits: list[_Edit], hidden: set[int], options: set[str]) -> Iterator[str]:
    groups: list[list[_Edit]] = []
    for edit in edits:
        gap = range(groups[-1][-1].end, edit.start) if groups else None
        if gap is not None and len(gap) <= 2 * CONTEXT and hidden.isdisjoint(gap):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    shift = 0
    for group in groups:
        start, end = group[0].start, group[-1].end
        while start > max(0, group[0].start - CONTEXT) and start - 1 not in hidden:
            start -= 1
        while end < min(len(old), group[-1].end + CONTEXT) and end not in hidden:
            end += 1
        # Git takes a hunk with no context after it to end the file, and one "at line 1" to start it.
        lacks_context_after = end == group[-1].end and end < len(old)
        if lacks_context_after or (start, end) == (1, 1):
            options.add("--unidiff-zero")
        if any(line.removesuffix("\n")[-1:].isspace() for edit in group for line in edit.lines):
            options.add("--whitespace=nowarn")
        growth = sum(len(edit.lines) - (edit.end - edit.start) for edit in group)
        yield f"@@ -{_range(start, end - start)} +{_range(start + shift, end - start + growth)} @@\n"
        shift += growth
        for edit in group:
            yield from _marked(" ", old[start : edit.start])
            yield from _marked("-", old[edit.start : edit.end])
            yield from _marked("+", edit.lines)
            start = edit.end
        yield from _marked(" ", old[start:end])


def _range(start: int, count: int) -> str:
    """Lines count from 1, but an empty range names the line before it."""
    return f"{start + 1 if count else start},{count}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
