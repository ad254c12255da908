"""Telling installed, third-party playbooks from a project's own.

An installed one tells of other repositories, and its next update would undo any repair. Installers leave
records and links. One that was copied in by hand shows by a licence or a source, or by its history, together
with how little it says of this repository.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.checkout import TOOL_FOLDERS, VENDOR_FOLDERS, list_files
from mce.errors import GitError
from mce.hosts.host import PassedOver, read_settings, real_path, record_path
from mce.memory.document import Document, read_document
from mce.memory.found import Found
from mce.project import Project

# Beside the hosts' folders. Each has an object `skills`, by name.
_LOCK_FILES = ("skills-lock.json", ".skill-lock.json", ".agents/.skill-lock.json", ".clawhub/lock.json")
# In a skill's folder: the records of installers, and a clone's `.git`.
_RECORDS = (".openskills.json", ".clawhub", ".git")
_LICENCES = ("LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "COPYING")
_SOURCE_KEYS = ("license", "source", "origin", "upstream", "repository", "homepage", "github_repo")
# A shorter playbook that cites nothing shows no sign either way, and costs little to read.
_LONG = 3_000
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]|[a-z][_-][a-z]")
_IN_MANY_PROJECTS = frozenset(
    {
        "package-lock.json",
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "docker-compose.yml",
        "docker-compose.yaml",
    }
)
_PATH = re.compile(r"(?<![\w./@:~$}-])(?:\./)?+([\w.@-]++(?:/[\w.@-]++)++)")


class Playbook(NamedTuple):
    path: Path
    """A skill's folder, or a single file."""
    owner: Path
    """The project or package that has it."""
    files: list[Found]
    """The main one first."""


def installed_ones(
    project: Project, playbooks: Sequence[Playbook], passed_over: list[PassedOver]
) -> dict[Path, str]:
    """The paths of those that are third-party, each with the sign of it."""
    locked = {owner: dict(_locked(owner, passed_over)) for owner in {each.owner for each in playbooks}}
    landmarks = _Landmarks(project)
    signs: dict[Path, str] = {}
    strangers: dict[Path, set[str]] = {}
    for playbook in playbooks:
        if sign := _installer_sign(project, playbook, locked[playbook.owner]):
            signs[playbook.path] = sign
            continue
        read = (read_document(file.path) for file in playbook.files if _is_inside(project, file.path))
        if not (documents := [each for each in read if isinstance(each, Document)]):
            continue
        cited = _cited(playbook, documents)
        here = sum(
            any(os.path.exists(base / name) for base in (playbook.owner, project.top)) for name in cited
        )
        if documents[0].front.get("generatedby", "generated_by"):
            signs[playbook.path] = "a tool generated it"
        elif _names_a_source(playbook, documents[0]) and here < max(2, len(cited) / 2):
            signs[playbook.path] = "it has a licence or a source, and cites little of this repository"
        elif (
            not here and sum(len(each.text) for each in documents) > _LONG and not landmarks.are_in(documents)
        ):
            prefix = f"{playbook.owner.relative_to(project.top).as_posix()}/".removeprefix("./")
            strangers[playbook.path] = {base + name for name in cited for base in (prefix, "")}
    if strangers and project.checkout:
        with suppress(GitError):
            for path in _added_whole(project, strangers):
                signs[path] = "one commit added it whole, and it cites nothing of this repository"
    return signs


class _Landmarks:
    """What a playbook may cite of this repository short of a whole path: its name, and its files' names."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _names(self) -> set[str]:
        """Only names of several words, as any project has a `main.py`, or may be called `app`."""
        project = self._project
        names = {project.top.name, project.root.name}
        if project.checkout:
            with suppress(GitError):
                paths = (path for path in list_files(project.top, untracked=False) if path[0] not in "._")
                names.update(part for path in paths for part in path.split("/"))
        return {name for name in names if _SEVERAL_WORDS.search(name.partition(".")[0])} - _IN_MANY_PROJECTS

    def are_in(self, documents: list[Document]) -> bool:
        words = {word.rstrip(".") for each in documents for word in re.findall(r"[\w.-]++", each.text)}
        found = words & self._names
        # A folder's name alone, such as `best-practices`, may be a mere phrase.
        return (
            any("." in name or name in (self._project.top.name, self._project.root.name) for name in found)
            or len(found) > 2
        )


def _is_inside(project: Project, path: Path) -> bool:
    return real_path(path).is_relative_to(project.top)


def _locked(owner: Path, passed_over: list[PassedOver]) -> Iterator[tuple[str, str]]:
    """The skills that a lock file lists as fetched from elsewhere, each with that file's name."""
    for name in _LOCK_FILES:
        skills = read_settings(owner / name, passed_over).get("skills")
        for skill, entry in skills.items() if isinstance(skills, dict) else ():
            if not (isinstance(entry, dict) and entry.get("sourceType") == "local"):
                yield skill, name


def _installer_sign(project: Project, playbook: Playbook, locked: dict[str, str]) -> str:
    path = playbook.path
    if not _is_inside(project, path):
        return "it is a link that leaves the project"
    if path.is_symlink():
        folders = real_path(path).relative_to(project.top).parents
        if any(
            folder.name in VENDOR_FOLDERS | TOOL_FOLDERS or os.path.exists(project.top / folder / ".git")
            for folder in folders[:-1]
        ):
            return "it is a link into another project's files"
    if os.path.lexists(record_path(path)):
        return "`mce install` put it there"
    if path.name in locked:
        return f"{locked[path.name]} lists it"
    return next((f"it has an installer's {name}" for name in _RECORDS if os.path.lexists(path / name)), "")


def _names_a_source(playbook: Playbook, main: Document) -> bool:
    return bool(main.front.get(*_SOURCE_KEYS)) or any(
        os.path.isfile(playbook.path / name) for name in _LICENCES
    )


def _cited(playbook: Playbook, documents: list[Document]) -> set[str]:
    """What may be paths of the repository. A pack also cites its own files, and its own hidden folder."""
    names = {name.rstrip(".") for document in documents for name in _PATH.findall(document.text)}
    return {
        name
        for name in names
        if (name[0] not in "._" or name.startswith(".github/workflows/"))
        and ("." in name.rpartition("/")[2] or name.count("/") > 1 or os.path.isdir(playbook.owner / name))
        and TOOL_FOLDERS.isdisjoint(name.split("/"))
        and not os.path.exists(playbook.path / name)
    }


def _added_whole(project: Project, cited: dict[Path, set[str]]) -> Iterator[Path]:
    """The playbooks that only one commit touched, and whose `cited` paths were not there then either."""
    places = {real_path(path).relative_to(project.top): path for path in cited}
    folders = sorted({f":(literal){place.parent.as_posix()}" for place in places})
    options = ("-z", "--format=/%H", "--name-only", "--no-renames")
    commits: dict[Path, set[str]] = defaultdict(set)
    sha = ""
    for entry in git.paths(project.top, "log", *options, "--", *folders):
        if entry.startswith("/"):
            sha = entry[1:]
            continue
        file = Path(entry.removeprefix("\n"))
        for place in places.keys() & {file, *file.parents}:
            commits[places[place]].add(sha)
    with closing(git.Objects(project.top)) as objects:
        for path, (first, *later) in commits.items():
            parts = (name.rpartition("/") for name in cited[path])
            if not later and not any(
                name in objects.entries(f"{first}:{folder}") for folder, _, name in parts
            ):
                yield path
