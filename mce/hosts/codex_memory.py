"""Codex's own memory, which all projects share and which Codex rewrites from its conversations.

Codex loads `memory_summary.md` in every conversation, where a heading names each project's folder. From there
it sends the agent to `MEMORY.md`, where each group of tasks has a line `applies_to: cwd=FOLDER; ...`.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from mce.hosts.host import SharedMemory, real_path
from mce.project import Project, find_checkout
from mce.text.fences import fence_after

_FOLDERS = ("memories", "memories_v2")
_HEADING = re.compile(r"\ufeff?(#{1,6})[ \t]")
_APPLIES_TO = re.compile(r"\s*applies_to:(.*)", re.IGNORECASE)
_FOLDER = re.compile(r"(?<![\w.~/-])(?:~|[A-Za-z]:)?[/\\](?:(?! (?:and|or) | \()[^;,`\"'|)])++")
# A task's section only tells what was once done, and these lines only point at Codex's other files.
_TASK = re.compile(r"##[ \t]+Task \d")
_POINTER = re.compile(r"rollout_summaries/|rollout_path=|^\s*applies_to:")


def shared_memory(home: Path) -> Iterator[SharedMemory]:
    for folder in _FOLDERS:
        yield SharedMemory(home / folder / "memory_summary.md", "always", _own_sections)
        yield SharedMemory(home / folder / "MEMORY.md", "on-demand", _own_groups)


def _own_groups(project: Project, lines: list[str]) -> set[int]:
    own: set[int] = set()
    for group in _sections(lines, levels=(1,)):
        scope = next((found[1] for number in group if (found := _APPLIES_TO.match(lines[number]))), "")
        if _is_ours(project, scope.partition("reuse_rule")[0]):
            own.update(group)
    for section in _sections(lines, levels=(2,)):
        if _TASK.match(lines[section.start]):
            own.difference_update(section)
    return {number for number in own if not _POINTER.search(lines[number])}


def _own_sections(project: Project, lines: list[str]) -> set[int]:
    own = (each for each in _sections(lines, levels=(3, 4)) if _is_ours(project, lines[each.start]))
    return {number for section in own for number in section[1:] if not _POINTER.search(lines[number])}


def _sections(lines: list[str], levels: tuple[int, ...]) -> Iterator[range]:
    """The lines from each heading of these levels up to the next one that is as high."""
    headings = list(_headings(lines))
    for level in levels:
        bounds = [*(each for each in headings if each[1] <= level), (len(lines), 0)]
        yield from (range(start, end) for (start, depth), (end, _) in pairwise(bounds) if depth == level)


def _headings(lines: list[str]) -> Iterator[tuple[int, int]]:
    fence = ""
    for number, line in enumerate(lines):
        if not fence and (heading := _HEADING.match(line)):
            yield number, len(heading[1])
        fence = fence_after(line, fence)


def _is_ours(project: Project, scope: str) -> bool:
    """Whether it names folders, and all of them are in this project and in no repository inside it."""
    folders = [
        real_path(Path(os.path.expanduser(name.strip()))) for name in _FOLDER.findall(scope.replace("\0", ""))
    ]
    return bool(folders) and all(_is_in_project(project, folder) for folder in folders)


def _is_in_project(project: Project, folder: Path) -> bool:
    # A worktree shares the memory of its main repository.
    if folder in (project.root, project.memory_root / project.prefix):
        return True
    if project.holds_home_folder or not folder.is_relative_to(project.root):
        return False
    checkout = find_checkout(folder)
    return checkout is None or checkout.top == project.top
