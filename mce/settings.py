"""The project's optional settings. Patterns and numbers only: nothing to run, and no path to follow."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from mce.errors import MceError
from mce.files import is_within
from mce.project import OWN_FOLDER, Project

MAX_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Settings:
    pinned: tuple[str, ...] = ()
    """Patterns of notes that are never changed."""
    dream_index_budget: int = 12_000
    """The most characters in `semantic/dream-index.md`."""


def settings_path(project: Project) -> Path:
    return project.root / OWN_FOLDER / "config.toml"


def load_settings(project: Project) -> Settings:
    """Read the settings. A mistake is refused, since a mistyped `pinned` would leave notes unprotected."""
    path = settings_path(project)
    if not path.is_file():
        return Settings()
    import tomllib

    try:
        if not is_within(path, project.top):
            raise ValueError("it is a link that leads outside the project")
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Settings(**dict(_setting(key, value) for key, value in table.items()))
    except UnicodeDecodeError:
        raise MceError(
            f"cannot read {project.show(path)}: it is not UTF-8", hint="Save it as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise MceError(f"cannot read {project.show(path)}: {error}", hint="Correct or remove it.") from None


def _setting(key: str, value: Any) -> tuple[str, Any]:
    defaults = {field.name: field.default for field in fields(Settings)}
    name = key.lower().replace("-", "_")
    if name not in defaults:
        raise ValueError(f"unknown setting {key!r} (the settings are {', '.join(defaults)})")
    if isinstance(defaults[name], int):
        if type(value) is not int or value < 1:
            raise ValueError(f"{key} must be a whole number above 0")
        return name, value
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"{key} must be a list of strings")
    return name, tuple(item.replace("\\", "/") for item in items)
