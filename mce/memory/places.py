"""Where to look for a project's stores. Hooks use this, so it imports little."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mce.project import OWN_FOLDER, Project, claude_home

if TYPE_CHECKING:
    from mce.memory.document import StoreKind

# Stores at a fixed place in the project. A `*` stands for a subagent's name.
IN_PROJECT: tuple[tuple[str, "StoreKind", str], ...] = (
    (".claude/agent-memory/*", "subagent", "a subagent's project memory"),
    (".claude/agent-memory-local/*", "subagent", "a subagent's local memory"),
    ("agent-state/*/memory", "subagent", "a subagent's own state"),
    (".serena/memories", "serena", "Serena's memories"),
    *(
        (place, "memory-bank", "a memory bank")
        for place in ("memory-bank", "memory_bank", "cline_docs", ".kilocode/rules/memory-bank")
    ),
    *(
        (f"{parent}{name}", "episodes", "a folder of episodes")
        for parent in ("", f"{OWN_FOLDER}/", ".claude/", ".claude/memory/", "memory/")
        for name in ("episodes", "episodic")
    ),
)


def settings_files(project: Project) -> Iterator[tuple[Path, str]]:
    """In the host's order. The local file also applies from a sub-folder and from a worktree."""
    for folder in dict.fromkeys((project.root, project.top, project.memory_root)):
        yield folder / ".claude" / "settings.local.json", "local"
    if (shared := project.root / ".claude") != claude_home():
        yield shared / "settings.json", "project"
    yield claude_home() / "settings.json", "user"
