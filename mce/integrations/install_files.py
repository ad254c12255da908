"""What an installed skill holds, and where to find it: in a clone, in a copy of the skill, or in a wheel."""

import os
from collections.abc import Iterator
from pathlib import Path

from mce.errors import MceError

NAME = "code-dreaming"
PACKAGE = Path(__file__).resolve().parent.parent
_SKILL = ("SKILL.md", "references")
_PROGRAM = ("LICENSE", "assets", "bin", "constraints.txt", "prompts", "pyproject.toml", "scripts")
_LEFT_OUT = ("scripts/command_reference.py", "scripts/finding_kinds.py", "scripts/test.sh")
_IGNORE = b"# Keeps this copy out of git, so that it is not taken for the project's own code.\n*\n"


def bundle() -> Path:
    """The folder with bin/, scripts/ and assets/. A wheel has it inside the package."""
    inside = PACKAGE / "bundle"
    return inside if inside.is_dir() else PACKAGE.parent


def skill_folder() -> Path:
    """The folder with SKILL.md."""
    for folder in (bundle() / "skills" / NAME, bundle()):
        if (folder / "SKILL.md").is_file():
            return folder
    raise MceError(f"{bundle()} has no SKILL.md", hint="Install from a whole clone, or from a wheel.")


def link_target() -> Path:
    """What `--mode symlink` points at."""
    if skill_folder() == bundle():
        raise MceError(
            "--mode symlink needs a clone of code-dreaming to point at",
            hint="Run bin/install-skill.sh in a clone, or use --mode copy.",
        )
    return skill_folder()


def skill_files() -> dict[str, bytes]:
    """Every file of a copy, by its path in it."""
    parts = {name: skill_folder() / name for name in _SKILL}
    parts |= {name: bundle() / name for name in _PROGRAM} | {"mce": PACKAGE}
    return {".gitignore": _IGNORE} | {
        name: path.read_bytes()
        for top, part in parts.items()
        for name, path in _below(top, part)
        if name not in _LEFT_OUT
    }


def _below(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    if path.is_file():
        yield name, path
    elif path.is_dir():
        for child in sorted(os.listdir(path)):
            if not child.startswith(".") and child != "__pycache__" and path / child != bundle():
                yield from _below(f"{name}/{child}", path / child)
