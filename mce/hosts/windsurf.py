"""Windsurf."""

from pathlib import Path

from mce.hosts.host import Host, Loading

_TRIGGERS: dict[str, Loading] = {"glob": "on-demand", "model_decision": "on-demand", "manual": "seldom"}

HOST = Host(
    "Windsurf",
    home=lambda: Path.home() / ".codeium" / "windsurf",
    at_root=(".windsurf/rules/**/*.md", ".windsurfrules"),
    in_home=("memories/global_rules.md",),
    loading=lambda path, front: _TRIGGERS.get(front.get("trigger", "").lower(), "always"),
    skill_folders=(".windsurf/skills",),
    commands=(".windsurf/workflows/**/*.md",),
)
