"""The agents that we write rules for and install into.

A new host is a row in `HOSTS`. If it keeps transcripts, it also gets a reader in `transcripts/`.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mce.project import claude_home


class SkillPlaces(NamedTuple):
    """Where a host looks for skills and hooks. The user's skills are in `skills/` in its home folder."""

    hooks: str
    """In its home folder."""
    project_base: str
    """The folder of a project that holds `skills/`."""
    project_hooks: str


class Host(NamedTuple):
    title: str
    home: Callable[[], Path]
    rules: str
    """The name of its instruction file, in a project and in its home folder."""
    features: str
    """A pattern for words that show a rule to be about this host."""
    follows_imports: bool
    more_rules: tuple[str, ...] = ()
    """Globs for what else it reads in its home folder."""
    skill: SkillPlaces | None = None


def codex_home() -> Path:
    return Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


def gemini_home() -> Path:
    return Path.home() / ".gemini"


HOSTS = {
    "claude": Host(
        "Claude Code",
        claude_home,
        "CLAUDE.md",
        r"(?i:claude code|plan mode)|\.claude/|\b(?:TodoWrite|AskUserQuestion|WebFetch|ExitPlanMode)\b"
        r"|\b(?:Task|Bash|Read|Edit|Write|Grep|Glob|Agent) tool\b",
        follows_imports=True,
        more_rules=("rules/**/*.md",),
        skill=SkillPlaces("settings.json", ".claude", ".claude/settings.local.json"),
    ),
    "codex": Host(
        "Codex",
        codex_home,
        "AGENTS.md",
        r"(?i:\bcodex\b)|\b(?:apply_patch|update_plan)\b",
        follows_imports=False,
        more_rules=("AGENTS.override.md",),
        skill=SkillPlaces("hooks.json", ".agents", ".codex/hooks.json"),
    ),
    "gemini": Host(
        "Gemini CLI",
        gemini_home,
        "GEMINI.md",
        r"(?i:gemini cli)|\.gemini/|\b(?:run_shell_command|save_memory)\b",
        follows_imports=True,
    ),
}
SKILL_HOSTS = {name: host.skill for name, host in HOSTS.items() if host.skill}


def follows_imports(name: str) -> bool:
    """No name stands for every host, and one of them follows none."""
    return name in HOSTS and HOSTS[name].follows_imports
