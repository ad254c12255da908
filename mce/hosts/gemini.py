"""Gemini CLI."""

import os
from collections.abc import Iterator
from pathlib import Path

from mce.hosts.host import SHARED_RULES, Host, PassedOver, RuleFiles, Rules, Store, read_settings, real_path
from mce.project import Project

_RULES = "GEMINI.md"


def home() -> Path:
    return Path.home() / ".gemini"


def _stores(project: Project, passed_over: list[PassedOver]) -> Iterator[Store]:
    if folder := _project_folder(project, passed_over):
        why = "Gemini CLI's memory for this project"
        yield Store("gemini", real_path(folder / "memory"), why, private=True)


def _project_folder(project: Project, passed_over: list[PassedOver]) -> Path | None:
    slugs = read_settings(home() / "projects.json", passed_over).get("projects")
    if isinstance(slugs, dict) and isinstance(slug := slugs.get(str(project.root)), str):
        return home() / "tmp" / slug
    markers = (path for path in sorted(home().glob("tmp/*/.project_root")) if os.access(path, os.R_OK))
    return next((path.parent for path in markers if path.read_bytes().strip() == bytes(project.root)), None)


def _load_shared(files: RuleFiles, is_in_use: bool) -> None:
    own = files.root / _RULES
    if (is_in_use or files.exists(own)) and not files.reaches(own, files.root / SHARED_RULES):
        files.put(own, f"@./{SHARED_RULES}", first=True)


HOST = Host(
    "Gemini CLI",
    home=home,
    file_names=(_RULES,),
    in_home=(_RULES,),
    skill_folders=(".gemini/skills",),
    subagents=(".gemini/agents/*.md",),
    rules=Rules(
        _RULES,
        features=r"(?i:gemini cli)|\.gemini/|\b(?:run_shell_command|save_memory)\b",
        follows_imports=True,
        load_shared=_load_shared,
    ),
    find_stores=_stores,
    transcripts="gemini",
)
