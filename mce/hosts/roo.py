"""Roo Code."""

from collections.abc import Mapping
from pathlib import Path

from mce.hosts.host import Host, Loading


def _loading(path: Path, front: Mapping[str, str]) -> Loading:
    """The rules in `rules-MODE/` and `.roorules-MODE` are for that mode alone."""
    inside = path.as_posix().rpartition("/.roo")[2]
    return "on-demand" if inside.removeprefix("/").startswith("rules-") else "always"


HOST = Host(
    "Roo Code",
    home=lambda: Path.home() / ".roo",
    at_root=(".roo/rules*/**/*.md", ".roo/rules*/**/*.txt", ".roorules", ".roorules-*"),
    in_home=("rules*/**/*.md",),
    loading=_loading,
    skill_folders=(".roo/skills",),
    commands=(".roo/commands/*.md",),
)
