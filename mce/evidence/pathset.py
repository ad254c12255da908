"""A set of paths that can be searched by ending."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import filter as filter_names
from functools import cached_property

MAX_EXPANSIONS = 32

_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


class PathSet:
    """Files, and the folders that hold them. Unicode forms compare as one."""

    def __init__(self, files: Iterable[str]) -> None:
        self.spelling = {unicodedata.normalize("NFC", path): path for path in files}
        """Each file's name as git or the disk has it."""
        self.folders: set[str] = set()
        for path in self.spelling:
            while (path := path.rpartition("/")[0]) and path not in self.folders:
                self.folders.add(path)

    def __contains__(self, path: str) -> bool:
        return path in self.spelling or path in self.folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in (*self.spelling, *sorted(self.folders)):
            names[path.rpartition("/")[2]].append(path)
        return names

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.spelling)

    def ending_in(self, suffix: str) -> list[str]:
        """The paths whose last parts are `suffix`."""
        ending = f"/{suffix}"
        return [
            path for path in self._by_name.get(suffix.rpartition("/")[2], ()) if f"/{path}".endswith(ending)
        ]

    def named_like(self, pattern: str) -> list[str]:
        """The paths whose last part fits a shell pattern."""
        names = {pattern, *filter_names(self._by_name, pattern)}
        return [path for name in sorted(names) for path in self._by_name.get(name, ())]

    def under(self, folder: str) -> list[str]:
        """The files below a folder."""
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]


def expand_braces(name: str) -> list[str]:
    """`a/{b,c}.py` as `a/b.py` and `a/c.py`. Nothing, if that makes too many."""
    names = [name]
    done: list[str] = []
    while names and len(names) + len(done) <= MAX_EXPANSIONS:
        name = names.pop()
        if braces := _BRACES.search(name):
            choices = reversed(braces[1].split(","))
            names += [name[: braces.start()] + each.strip() + name[braces.end() :] for each in choices]
        else:
            done.append(name)
    return [] if names else done
