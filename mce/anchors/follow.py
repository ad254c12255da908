"""Following an anchor across one commit that moved its file, or moved or renamed its symbol."""

import posixpath
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mce import git
from mce.anchors.anchor import Anchor
from mce.anchors.observe import ABSENT, definitions, is_glob, members, observe, stands
from mce.anchors.views import View, is_document
from mce.workspace import Workspace

_MOST_FILES = 300


class Step(NamedTuple):
    """One commit, or the uncommitted work."""

    before: View
    after: View
    moves: dict[str, str]
    written: list[str]
    """The files that it added or changed."""


def step_between(workspace: Workspace, before: View, after: View) -> Step:
    known, top = workspace.shared(_steps), workspace.project.top
    if (before, after) not in known:
        command = ("diff-tree", "-r") if after.revision else ("diff-index",)
        revisions = filter(None, (before.revision, after.revision))
        fields = iter(git.paths(top, *command, "-M", "-z", "--name-status", *revisions, "--"))
        moves: dict[str, str] = {}
        written: list[str] = []
        deleted: list[str] = []
        for status in fields:
            path = next(fields)
            if status[0] == "R":
                moves[path] = next(fields)
            (deleted if status[0] == "D" else written).append(moves.get(path, path))
        if not after.revision:  # Git pairs no file that it does not track yet.
            new = git.paths(top, "ls-files", "-z", "--others", "--exclude-standard")[:_MOST_FILES]
            by_content = {after.read(path): path for path in new if deleted and after.read(path)}
            moves |= {path: by_content[text] for path in deleted if (text := before.read(path)) in by_content}
            written += new
        known[before, after] = Step(before, after, moves, written)
    return known[before, after]


def _steps(_: Workspace) -> dict[tuple[View, View], Step]:
    return {}


def follow(anchor: Anchor, step: Step) -> Anchor | None:
    """The same anchor at its new place or under its new name. None if the step really changed it."""
    if anchor.sort == "name" or (anchor.seen == ABSENT and anchor.sort != "word"):
        return None
    moved = anchor._replace(place=new_place(anchor.place, step))
    if anchor.sort in ("word", "listing"):
        if anchor.sort == "listing" and not is_glob(anchor.place):
            return moved if stands(step.after, moved) else None
        expected = sorted(step.moves.get(path, path) for path in members(step.before, anchor))
        if anchor.sort == "listing":  # A glob's files may move, but each keeps its name.
            old_names = sorted(map(posixpath.basename, members(step.before, anchor)))
            if moved == anchor or old_names != sorted(map(posixpath.basename, expected)):
                return None
        is_same = expected == members(step.after, moved)
        return moved._replace(seen=observe(step.after, moved)) if is_same else None
    if stands(step.after, moved):
        return moved
    if not anchor.is_in_file or observe(step.after, moved) != ABSENT:
        return None
    # A twin that was there before is not where it went.
    heirs = {each for each in _candidates(moved, step) if stands(step.after, each)}
    new = [each for each in heirs if observe(step.before, _before_move(each, step)) == ABSENT]
    return new[0] if len(new) == 1 else None


def new_place(place: str, step: Step) -> str:
    """Where a file, a folder or the folder of a glob went. The same place if it stayed or was split up."""
    if place in step.moves:
        return step.moves[place]
    folder = place
    while is_glob(folder) and not step.before.has(folder):
        folder = posixpath.dirname(folder)
    if not folder or step.after.has(folder):
        return place
    inner = ((old[len(folder) :], new) for old, new in step.moves.items() if old.startswith(f"{folder}/"))
    homes = {new.removesuffix(rest) for rest, new in inner if new.endswith(rest)}
    return homes.pop() + place[len(folder) :] if len(homes) == 1 else place


def _before_move(anchor: Anchor, step: Step) -> Anchor:
    old = next((old for old, new in step.moves.items() if new == anchor.place), anchor.place)
    return anchor._replace(place=old)


def _candidates(anchor: Anchor, step: Step) -> Iterator[Anchor]:
    """The same text in each file that the step wrote, and the other names in its own file."""
    files = (path for path in step.written if not is_document(path))
    yield from (anchor._replace(place=path) for path in islice(files, _MOST_FILES))
    if anchor.sort != "quote" and (old := definitions(step.before, _before_move(anchor, step))):
        for each in step.after.source(anchor.place).definitions:
            if each.kind == old[0].kind:
                yield anchor._replace(text=f"{each.owner}.{each.name}".lstrip("."))
