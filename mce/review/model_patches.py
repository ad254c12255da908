"""The model's proposals as patches, for whoever would rather read a diff than walk the queue."""

import os
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mce.checks.finding import splice
from mce.errors import MceError
from mce.files import is_within, read_if_there, write_atomically
from mce.review import patterns
from mce.review.clashes import find_clashes
from mce.review.destinations import Files
from mce.review.kinds import draft
from mce.review.patches import FileChange, Patch, base_of, make_diff
from mce.review.proposal import MODEL, OPEN, Proposal
from mce.storage.state import stamp
from mce.text.markup import one_line
from mce.workspace import Workspace

LATEST = "memory-md.proposed.patch"
CUMULATIVE = "memory-md.cumulative.proposed.patch"
GLOBAL = "global-memory.proposed.patch"
KEEP = 20


@dataclass
class _Stack:
    """Proposals, each drafted on top of those before it."""

    changes: dict[Path, FileChange] = field(default_factory=dict)
    removed: set[Path] = field(default_factory=set)
    touched: list[tuple[Proposal, set[Path]]] = field(default_factory=list)


def write_model_patches(
    workspace: Workspace, proposals: Sequence[Proposal], fresh: set[str], warnings: list[str]
) -> list[Patch]:
    """This run's patch, of the `fresh` ids, and those of every open proposal of the model's."""
    inbox = workspace.project.output_dir / "inbox"
    standing = _standing(proposals, find_clashes(workspace, proposals))
    written: list[Patch | None] = []
    latest = _stack(workspace, [p for p in standing if p.id in fresh], [])
    if own := _write(workspace, latest, inbox / f"memory-md.{stamp()}.proposed.patch"):
        written += [own, _write(workspace, latest, inbox / LATEST)]
        for old in sorted(inbox.glob("memory-md.[0-9]*.proposed.patch"))[:-KEEP]:
            old.unlink()
    everything = _stack(workspace, standing, warnings)
    written += [_write(workspace, everything, inbox / name) for name in (CUMULATIVE, GLOBAL)]
    return [patch for patch in written if patch]


def withdraw(workspace: Workspace, proposals: Sequence[Proposal], warnings: list[str]) -> None:
    """Take out what is rejected, rewritten or in a clash. An applied patch stays, for `git apply -R`."""
    clashes = find_clashes(workspace, proposals)
    ended = {p.id for p in proposals if p.status == "rejected" or p.origin != MODEL or p.id in clashes}
    for name in (LATEST, CUMULATIVE, GLOBAL):
        if (ids := offered(workspace, name)) & ended:
            kept = ids if name == LATEST else {p.id for p in proposals}
            stack = _stack(workspace, [p for p in _standing(proposals, clashes) if p.id in kept], warnings)
            _write(workspace, stack, workspace.project.output_dir / "inbox" / name)


def offered(workspace: Workspace, *names: str) -> set[str]:
    """The ids at the head of these patches."""
    texts = (read_if_there(workspace.project.output_dir / "inbox" / name) or b"" for name in names)
    heads = (text.partition(b"\n\n")[0].decode(errors="replace") for text in texts)
    return {name for head in heads for name in re.findall(r"^# (\S+)", head, re.M)}


def _standing(proposals: Iterable[Proposal], clashing: Container[str]) -> list[Proposal]:
    own = (p for p in proposals if p.origin == MODEL and p.kind != "conflict")
    return [p for p in own if p.status in OPEN and not p.gone and p.id not in clashing]


def _stack(workspace: Workspace, proposals: Iterable[Proposal], warnings: list[str]) -> _Stack:
    stack, memory = _Stack(), workspace.memory
    for proposal in proposals:
        try:
            changes, removed = _changes(workspace.with_memory(memory), stack, proposal)
            for change in changes:
                if change.before is not None and read_if_there(change.path) != change.before.encode():
                    raise MceError(f"{change.path.name} has changed, or is not saved as UTF-8")
            if changes and make_diff(changes, base_of(changes)).withheld:
                raise MceError("a line that it changes holds a secret")
        except MceError as error:
            warnings.append(f"{proposal.id} is in no patch, and waits in `mce review`: {error}")
            continue
        stack.changes |= {change.path: change for change in changes}
        stack.removed |= removed
        stack.touched.append((proposal, {change.path for change in changes}))
        known = (change for change in changes if change.path in memory.documents)
        memory = memory.after({c.path: None if c.path in removed else c.after for c in known})
    return stack


def _changes(workspace: Workspace, stack: _Stack, proposal: Proposal) -> tuple[list[FileChange], set[Path]]:
    """Each from the file as it is on disk, and the notes that go."""
    if proposal.kind == patterns.KIND:
        files = Files(workspace.project.root, workspace.project.top, dict(stack.changes))
        patterns.carry_out(files, proposal)
        return [each for path, each in files.changes.items() if each != stack.changes.get(path)], set()
    if not (fix := draft(workspace, proposal)):
        return [], set()
    changes = []
    for path in fix.paths:
        text = workspace.memory.documents[path].text
        after = "" if path in fix.archive else splice(text, (e for e in fix.edits if e.path == path))
        changes.append(FileChange(path, stack.changes[path].before if path in stack.changes else text, after))
    return changes, set(fix.archive)


def _is_global(workspace: Workspace, path: Path) -> bool:
    """Whether other projects read the file too."""
    if store := workspace.memory.store_of(path):
        return store.universal
    return not is_within(path, workspace.project.top)


def _write(workspace: Workspace, stack: _Stack, path: Path) -> Patch | None:
    changes = [c for c in stack.changes.values() if _is_global(workspace, c.path) == (path.name == GLOBAL)]
    changes = list({os.path.realpath(c.path): c for c in changes if c.before != c.after}.values())
    if not changes:
        path.unlink(missing_ok=True)
        return None
    top = workspace.project.top
    private = not all(is_within(change.path, top) for change in changes)
    base = base_of(changes) if private else top
    diffs = {change.path: make_diff([change], base) for change in sorted(changes)}
    body = "".join(_as_removal(d.text) if file in stack.removed else d.text for file, d in diffs.items())
    # Git skips what stands before the first diff.
    head = "".join(f"# {p.id} {one_line(p.title)}\n" for p, paths in stack.touched if paths & diffs.keys())
    write_atomically(path, f"{head}\n{body}".encode())
    return Patch(path, base, tuple(sorted({option for d in diffs.values() for option in d.options})), private)


def _as_removal(emptying: str) -> str:
    first, old, _, hunks = emptying.split("\n", 3)
    return f"{first}\ndeleted file mode 100644\n{old}\n+++ /dev/null\n{hunks}"
