"""Kiro. Its specs are plans, which tell of code to come, so only its steering files are read."""

from pathlib import Path

from mce.hosts.host import Host, Loading

_INCLUSIONS: dict[str, Loading] = {"filematch": "on-demand", "auto": "on-demand", "manual": "seldom"}

HOST = Host(
    "Kiro",
    home=lambda: Path.home() / ".kiro",
    at_root=(".kiro/steering/**/*.md",),
    in_home=("steering/**/*.md",),
    loading=lambda path, front: _INCLUSIONS.get(front.get("inclusion", "").lower(), "always"),
    skill_folders=(".kiro/skills",),
)
