"""Go's packages: which files make one, and where `go.mod` and `go.work` put an import path."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from mce.decoding import plain_text
from mce.graph.facts import TOP
from mce.graph.languages.base import folders_above

if TYPE_CHECKING:
    from mce.graph.codebase import Codebase

CLAUSE = "<package>"  # The outline entry with a file's package name.


def _directives(source: bytes) -> dict[str, list[list[str]]]:
    """The arguments of each directive in a `go.mod` or `go.work`."""
    found: dict[str, list[list[str]]] = {}
    block: list[str] = []
    for line in plain_text(source).splitlines():
        words = [word.strip('"`') for word in line.partition("//")[0].replace("(", " ( ").split()]
        if words[1:] == ["("] or words == [")"]:
            block = words[:-1]
        elif words and len(words := block + words) > 1:
            found.setdefault(words[0], []).append(words[1:])
    return found


def _nearest(name: str, path: str, codebase: Codebase) -> str | None:
    return codebase.first(*(posixpath.join(folder, name) for folder in folders_above(path)))


def _read(manifest: str | None, directive: str, codebase: Codebase) -> list[list[str]]:
    return (codebase.settings(manifest, _directives) or {}).get(directive, []) if manifest else []


def _beside(manifest: str | None, *parts: str) -> str:
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(manifest or ""), *parts))
    return "" if folder == "." else folder


def find_module(specifier: str, importer: str, codebase: Codebase) -> str | None:
    own, work = _nearest("go.mod", importer, codebase), _nearest("go.work", importer, codebase)
    used = [_beside(work, words[0], "go.mod") for words in _read(work, "use", codebase)]
    work, members = (work, used) if own in used else (None, [own] if own else [])
    # Module path: its go.mod, or None if its code comes from elsewhere. Later entries win.
    modules: dict[str, str | None] = {words[0]: None for words in _read(own, "require", codebase)}
    for manifest in (*members, work):
        for words in _read(manifest, "replace", codebase):
            is_local = words[-1].startswith(".")
            modules[words[0]] = _beside(manifest, words[-1], "go.mod") if is_local else None
    modules |= {words[0]: manifest for manifest in members for words in _read(manifest, "module", codebase)}
    module = max((name for name in modules if f"{specifier}/".startswith(f"{name}/")), key=len, default="")
    if not (home := modules.get(module)):
        return None
    folder = _beside(home, specifier[len(module) + 1 :])
    return f"{folder}/" if package(f"{folder}/", codebase) else None


def package(path: str, codebase: Codebase) -> list[str]:
    """The files of the package that a file belongs to, or that importing a folder gives."""
    names = {}
    for file in codebase.files_in(path.rpartition("/")[0]):
        if file.endswith(".go") and (clause := codebase.lasting_entry(codebase.ids[file], TOP, CLAUSE)):
            names[file] = clause[0][1]
    if path.endswith("/"):
        files = [file for file, name in names.items() if name != "main" and not name.endswith("_test")]
    else:
        files = [file for file, name in names.items() if name == names.get(path)]
    return sorted(files, key=lambda file: file.endswith("_test.go"))
