"""Cursor."""

from collections.abc import Mapping
from pathlib import Path

from mce.hosts.host import SHARED_RULES, Host, Loading


def _loading(path: Path, front: Mapping[str, str]) -> Loading:
    if path.name == ".cursorrules" or front.get("alwaysapply", "").lower() == "true":
        return "always"
    return "on-demand" if front.get("globs") or front.get("description") else "seldom"


HOST = Host(
    "Cursor",
    file_names=(SHARED_RULES,),
    at_root=(".cursor/rules/**/*.mdc", ".cursorrules"),
    loading=_loading,
    skill_folders=(".cursor/skills",),
    commands=(".cursor/commands/**/*.md",),
    subagents=(".cursor/agents/*.md",),
)
