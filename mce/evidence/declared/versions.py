"""Whether the project declares the version that a line states."""

import re
from functools import cached_property

from mce.evidence.declared import packages
from mce.evidence.declared.files import Facts, Files
from mce.evidence.declared.packages import OWN_NAME, OWN_VERSION
from mce.evidence.declared.titles import title_key, title_keys
from mce.evidence.verdict import PRESENT, UNKNOWN, Verdict
from mce.memory.claims.versions import Stated
from mce.memory.document import Document
from mce.workspace import Workspace

_BOUND = re.compile(r"(?:^|\|\|?|,)\s*+(>=?|\^|~[>=]?|==?|) *+v?(\d{1,9}(?:\.\d{1,9})*)")
_NEAR = 3


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _bounds(declared: str) -> list[tuple[str, list[int]]]:
    """The lowest version of each choice in a range such as `^18.2 || >=20`, with its sign."""
    return [(sign, _numbers(version)) for sign, version in _BOUND.findall(declared)]


def agrees(stated: str, declared: str) -> bool:
    """Compared as far as both go, so "18" agrees with `^18.2.0`, and "3.12.1" with `3.12`."""
    said = _numbers(stated)
    return any(said[: len(lowest)] == lowest[: len(said)] for _, lowest in _bounds(declared))


def _admits(stated: str, declared: str) -> bool:
    """Whether a range may resolve to the stated version."""
    said = _numbers(stated)
    return any(
        said > lowest and (sign.startswith(">") or said[0] == lowest[0]) for sign, lowest in _bounds(declared)
    )


def _values(facts: Facts, key: str) -> list[str]:
    if key == OWN_VERSION or key in {each for name in facts.get(OWN_NAME, ()) for each in title_keys(name)}:
        return [value for value in facts.get(OWN_VERSION, ()) if _bounds(value)]
    return [value for name in facts if key in title_keys(name) for value in facts[name] if _bounds(value)]


class Versions:
    def __init__(self, workspace: Workspace) -> None:
        self.files = Files(workspace, packages.declares_versions, packages.parse)

    @cached_property
    def homes(self) -> dict[str, list[str]]:
        """For the key of each title, the files that declare that package or are its manifest."""
        homes: dict[str, list[str]] = {OWN_VERSION: self.files.homes.get(OWN_VERSION, [])}
        for path in self.files.paths:
            facts = self.files.now(path)
            for key in {key for name in (*facts, *facts.get(OWN_NAME, ())) for key in title_keys(name)}:
                homes.setdefault(key, []).append(path)
        return homes

    def subject(self, stated: Stated) -> tuple[str, int] | None:
        """The key of the package that a version belongs to, and where its title starts."""
        for title, start in stated.titles:
            if title_key(title) in self.homes:
                return title_key(title), start
        return None if stated.label is None else (OWN_VERSION, stated.label)

    def is_own(self, key: str) -> bool:
        """Whether a key stands for the project or one of its packages."""
        names = (name for path in self.homes[key] for name in self.files.now(path).get(OWN_NAME, ()))
        return key == OWN_VERSION or any(key in title_keys(name) for name in names)

    def _declaring(self, document: Document, key: str) -> list[str]:
        paths = [path for path in self.homes[key] if _values(self.files.now(path), key)]
        paths = self.files.nearest(document, paths)
        if key == OWN_VERSION:
            return [path for path in paths if path.count("/") == paths[0].count("/")]
        return paths

    def declared(self, document: Document, key: str) -> list[tuple[str, str]]:
        """Each file that a document may mean, with a version that it gives the package."""
        paths = self._declaring(document, key)
        return [(path, value) for path in paths for value in _values(self.files.now(path), key)]

    def verdict(self, document: Document, key: str, stated: Stated) -> Verdict:
        """If the version differs, `was` is the file that declares it and `now` is what that file says."""

        def holds(facts: Facts) -> bool:
            return any(agrees(stated.version, value) for value in _values(facts, key))

        paths = self._declaring(document, key)
        if not paths:
            return UNKNOWN
        if any(holds(self.files.now(path)) for path in paths):
            return PRESENT
        change = self.files.change(f"version {key} {stated.version}", paths, holds)
        path = change.path if change else paths[0]
        now = _values(self.files.now(path), key)[0]
        lowest, said = _bounds(now)[0][1], _numbers(stated.version)
        if change is None:
            is_allowed = any(
                _admits(stated.version, v) for p in paths for v in _values(self.files.now(p), key)
            )
            if is_allowed or stated.is_floor or self.is_own(key) or holds(self.files.at("HEAD", path)):
                return UNKNOWN
            if abs(lowest[0] - said[0]) > _NEAR:
                return UNKNOWN  # A port, a count, or the version of a namesake.
            return Verdict("changed", None, path, now, doubt="no commit was found with the stated version")
        # A pinned version says nothing of the lowest that works, and a minor update seldom raises that.
        is_raised = now.startswith(">") or (packages.is_manifest(path) and lowest[0] != said[0])
        is_still_met = stated.is_floor and lowest > said and not is_raised
        doubt = "the line gives only a lower limit, which this version meets" if is_still_met else ""
        if _admits(stated.version, now) and not stated.is_floor and now[0] in "^~>":
            doubt = "that range allows the stated version"
        return Verdict("changed", change.commit, path, now, doubt=doubt)
