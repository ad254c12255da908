"""Finding a project's playbooks: its skills, commands and subagent definitions."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from mce.checkout import describes_another_project
from mce.files import glob_within, is_within
from mce.hosts import HOSTS
from mce.hosts.host import Host, Loading, PassedOver, Role, real_path
from mce.memory.found import Found, markdown_below
from mce.memory.installed import Playbook, installed_ones
from mce.memory.layout import Layout
from mce.project import Project

SKILL_FILE = "SKILL.md"

_NOUNS = {"skill": "a skill", "command": "a command", "subagent": "a subagent definition"}
# What a skill ships for other uses than being read as instructions.
_NOT_INSTRUCTIONS = frozenset({"assets", "evals", "changelog.md", "license.md", "licence.md"})


class Playbooks:
    """Those in the project, its packages and its parents. One with a `wanted` file counts as its own."""

    def __init__(
        self, project: Project, layout: Layout, passed_over: list[PassedOver], wanted: Collection[Path] = ()
    ) -> None:
        parents = (folder for folder in project.root.parents if folder.is_relative_to(project.top))
        # In the user's home folder lie the playbooks for all projects.
        owners = [
            each for each in (project.root, *layout.packages, *parents) if each != real_path(Path.home())
        ]
        found: dict[Path, Playbook] = {}
        for owner in owners:
            for host in HOSTS.values():
                for playbook in (*_skills(project, owner, host), *_single_files(project, owner, host)):
                    found.setdefault(real_path(playbook.path), playbook)
        self._places = {*found, *(playbook.path for playbook in found.values())}
        real_wanted = set(map(real_path, wanted))
        asked = [
            each for each in found.values() if real_wanted.isdisjoint(real_path(f.path) for f in each.files)
        ]
        signs = installed_ones(project, asked, passed_over)
        self.own = [file for each in found.values() if each.path not in signs for file in each.files]
        self.installed = [PassedOver(path, f"taken for third-party: {sign}") for path, sign in signs.items()]

    def holds(self, path: Path) -> bool:
        """Whether a file is, or lies in, any playbook, be it the project's own or not."""
        return not self._places.isdisjoint((path, *path.parents))


def skill_around(path: Path, root: Path) -> Path | None:
    """The outermost folder below `root` that holds both `path` and a `SKILL.md`."""
    folders = (folder for folder in reversed(path.parents) if root in folder.parents)
    return next((folder for folder in folders if _skill_file(folder)), None)


def _skill_file(folder: Path) -> Path | None:
    return next(
        (path for name in (SKILL_FILE, SKILL_FILE.lower()) if os.path.isfile(path := folder / name)), None
    )


def _skills(project: Project, owner: Path, host: Host) -> Iterator[Playbook]:
    for place in host.skill_folders:
        for entry in glob_within(owner, f"{place}/*", project.top):
            if not is_within(entry, project.top):
                yield Playbook(entry, owner, [])
            elif os.path.isdir(entry):
                yield from _skills_in(project, owner, host, entry)
            elif entry.suffix.lower() == ".md":
                yield Playbook(entry, owner, [_found(project, owner, host, entry, "skill", "seldom")])


def _skills_in(project: Project, owner: Path, host: Host, entry: Path) -> Iterator[Playbook]:
    """`entry` is a skill's folder, or one that groups several."""
    files: dict[Path, list[Found]] = {}
    for path in markdown_below(entry):
        folder = skill_around(path, entry.parent) or entry
        inside = path.relative_to(folder).as_posix().lower()
        if _NOT_INSTRUCTIONS.isdisjoint(inside.split("/")) and not describes_another_project(inside):
            is_main = inside == SKILL_FILE.lower()
            found = _found(project, owner, host, path, "skill", "on-demand" if is_main else "seldom")
            why = found.why if is_main else f"a file of {found.why}"
            held = files.setdefault(folder, [])
            held.insert(
                0 if is_main else len(held), found._replace(why=why, bases=(real_path(folder), *found.bases))
            )
    return (Playbook(folder, owner, held) for folder, held in files.items())


def _single_files(project: Project, owner: Path, host: Host) -> Iterator[Playbook]:
    kinds: tuple[tuple[tuple[str, ...], Role, Loading], ...] = (
        (host.commands, "command", "seldom"),
        (host.subagents, "subagent", "on-demand"),
    )
    for patterns, role, loading in kinds:
        for pattern in patterns:
            for path in glob_within(owner, pattern, project.top):
                yield Playbook(path, owner, [_found(project, owner, host, path, role, loading)])


def _found(project: Project, owner: Path, host: Host, path: Path, role: Role, loading: Loading) -> Found:
    bases = () if owner == project.root else (owner,)
    return Found(path, f"{_NOUNS[role]} for {host.title}", loading=loading, role=role, bases=bases)
