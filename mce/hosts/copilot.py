"""GitHub Copilot."""

from collections.abc import Mapping
from pathlib import Path

from mce.hosts.host import SHARED_RULES, Host, Loading


def _loading(path: Path, front: Mapping[str, str]) -> Loading:
    if not path.name.endswith(".instructions.md") or front.get("applyto") in ("**", "**/*"):
        return "always"
    return "on-demand" if front.get("applyto") or front.get("description") else "seldom"


HOST = Host(
    "Copilot",
    home=lambda: Path.home() / ".copilot",
    file_names=(SHARED_RULES,),
    at_root=(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
    in_home=("copilot-instructions.md", "instructions/**/*.instructions.md"),
    loading=_loading,
    skill_folders=(".github/skills",),
    commands=(".github/prompts/**/*.prompt.md",),
    subagents=(".github/agents/*.md", ".github/chatmodes/*.chatmode.md"),
)
