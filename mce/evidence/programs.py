"""The names under which the project's own programs are run."""

import posixpath
import re
from functools import cached_property

from mce.checkout import describes_another_project
from mce.evidence.code import Code
from mce.evidence.tree import Tree
from mce.graph.reader import is_source
from mce.memory.claims.runners import RUNNERS
from mce.workspace import Workspace

_BY_PLACE = re.compile(r"(?:^|/)(?:cmd/([\w-]+)/\w+\.go|(?:bin|exe)/([\w-]+)(?:\.\w+)?|(\w+)/__main__\.py)$")
_TOML_NAME = r'(?m)^name ?= ?"([\w-]+)"'
# For each manifest, the parts that declare programs, and the names in such a part.
_DECLARED = {
    "package.json": (
        (r'"bin": ?\{[^}]*+', r'"([\w-]+)": ?"'),
        (r'(?s)\A(?=.*"bin": ?").*?"name":[^,]*+', r'([\w-]+)"\s*$'),
    ),
    "pyproject.toml": ((r"\[(?:project|tool\.poetry)\.scripts\][^\[]*+", r'(?m)^"?([\w-]+)"? ?='),),
    "setup.py": ((r"console_scripts[^\]]*+", r"([\w-]+) ?= ?[\w.]+:"),),
    "setup.cfg": ((r"console_scripts[^\[]*+", r"([\w-]+) ?= ?[\w.]+:"),),
    "Cargo.toml": ((r"\[(?:package|\[bin\])\][^\[]*+", _TOML_NAME),),
    "go.mod": ((r"(?m)^module .*", r"([\w-]+)(?:/v\d+)?\s*$"),),
}


class Programs:
    def __init__(self, workspace: Workspace) -> None:
        self._tree, self._code = workspace.shared(Tree), workspace.shared(Code)

    def is_ours(self, program: str) -> bool:
        """Whether a name, a module or the path of a script runs code of this checkout."""
        if program in RUNNERS:
            return False  # Its words are tasks, even if the project has a wrapper of that name.
        path = posixpath.normpath(program)
        files = self._tree.paths.spelling
        is_script = path in files and (is_source(path) or "/" in program)
        is_module = f"{program.replace('.', '/')}.py" in files and "." in program
        return program == "." or is_script or is_module or posixpath.basename(path) in self._names

    @cached_property
    def _names(self) -> set[str]:
        names = set()
        for path in self._tree.paths.spelling.values():
            place = _BY_PLACE.search(path)
            patterns = _DECLARED.get(posixpath.basename(path), ())
            if not (place or patterns) or describes_another_project(path):
                continue
            if place:
                names.add("".join(place.groups("")))
            for part, name in patterns:
                for found in re.findall(part, self._code.read(path).decode(errors="replace")):
                    names.update(re.findall(name, found))
        return names
