"""Rust's module tree, and the crates that `Cargo.toml` names."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, Any

from mce.decoding import from_toml
from mce.graph.facts import TOP
from mce.graph.languages.base import folders_above

if TYPE_CHECKING:
    from mce.graph.tree import Tree

CHILDREN = "<modules>"  # The outline entry with the specifiers of a file's `mod name;` items, one a line.
_TARGETS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _beside(file: str, *parts: object) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), *map(str, parts)))


def _manifests(path: str, tree: Tree) -> list[str]:
    """Those above a file, nearest first."""
    return [file for f in folders_above(path) if (file := tree.first(posixpath.join(f, "Cargo.toml")))]


def _library(manifest: str, tree: Tree) -> str | None:
    path = _table(tree.settings(manifest, from_toml), "lib").get("path", "src/lib.rs")
    return _rust_file(tree, _beside(manifest, path))


def _rust_file(tree: Tree, *paths: str) -> str | None:
    return tree.first(*(path for path in paths if path.endswith(".rs")))


def _may_be_root(path: str, tree: Tree) -> bool:
    if posixpath.basename(path) in ("lib.rs", "main.rs"):
        return True
    for manifest in _manifests(path, tree)[:1]:
        settings = _table(tree.settings(manifest, from_toml))
        listed = [t for kind in _TARGETS if isinstance(settings.get(kind), list) for t in settings[kind]]
        written = ["build.rs", *(_table(target).get("path") for target in (*listed, settings.get("lib")))]
        folders = [_beside(manifest, folder) for folder in _TARGETS.values()]
        return posixpath.dirname(path) in folders or path in [_beside(manifest, p) for p in written if p]
    return False


def _child(specifier: str, parent: str, tree: Tree) -> str | None:
    kind, _, name = specifier.partition(" ")
    if kind != "mod":
        return _rust_file(tree, _beside(parent, name)) if kind == "path" else None
    owns_folder = posixpath.basename(parent) == "mod.rs" or _may_be_root(parent, tree)
    stem = _beside(parent, name) if owns_folder else f"{parent[:-3]}/{name}"
    return tree.first(f"{stem}.rs", f"{stem}/mod.rs")


def _declared(path: str, tree: Tree) -> list[str]:
    entry = tree.entry(tree.ids[path], TOP, CHILDREN)
    return entry[0][1].splitlines() if entry else []


def _parents(path: str, tree: Tree) -> list[str]:
    """The files that declare this one as a module."""
    folder, name = posixpath.split(path.removesuffix("/mod.rs").removesuffix(".rs"))
    near = [tree.first(f"{folder}.rs"), *(file for file in tree.files_in(folder) if file.endswith(".rs"))]
    return [
        file
        for file in near
        if file and file != path
        for specifier in _declared(file, tree)
        if (specifier == f"mod {name}" or specifier.startswith("path "))
        and _child(specifier, file, tree) == path
    ]


def _parent(path: str, tree: Tree) -> str | None:
    parents = set(_parents(path, tree))
    return parents.pop() if len(parents) == 1 else None


def _root(path: str, tree: Tree) -> str | None:
    seen = set()
    while path not in seen and len(parents := set(_parents(path, tree))) == 1:
        seen.add(path)
        path = parents.pop()
    if parents:
        return None
    if _may_be_root(path, tree):
        return path
    # Declared by a macro or in an inline module: certain only if `src` holds one crate.
    for manifest in _manifests(path, tree)[:1]:
        source = _beside(manifest, "src")
        roots = [root for name in ("lib", "main") if (root := tree.first(f"{source}/{name}.rs"))]
        if len(roots) == 1 and path.startswith(f"{source}/") and not path.startswith(f"{source}/bin/"):
            return roots[0]
    return None


def is_inside(path: str, module: str, tree: Tree) -> bool:
    """Whether a file is that module or one below it, and so sees its private items."""
    above = [path]
    while above[-1] != module and (parent := _parent(above[-1], tree)) and parent not in above:
        above.append(parent)
    return above[-1] == module or _root(path, tree) == module


def crate_files(path: str, tree: Tree) -> list[str]:
    """A file and the others of its crate, any of which may hold an `impl` for its types."""
    files = list(dict.fromkeys([path, _root(path, tree) or path]))
    seen = set(files)
    for file in files:
        for specifier in _declared(file, tree):
            if (child := _child(specifier, file, tree)) and child not in seen:
                seen.add(child)
                files.append(child)
    return files


def _library_name(manifest: str, tree: Tree) -> str:
    settings = tree.settings(manifest, from_toml)
    name = _table(settings, "lib").get("name") or _table(settings, "package").get("name")
    return str(name).replace("-", "_")


def _crate(name: str, importer: str, tree: Tree) -> str | None:
    """The root of the package's own library, or of a dependency that has a `path`."""
    if not (manifests := _manifests(importer, tree)):
        return None
    own, settings = manifests[0], _table(tree.settings(manifests[0], from_toml))
    workspace = next((m for m in manifests if "workspace" in _table(tree.settings(m, from_toml))), own)
    shared = _table(tree.settings(workspace, from_toml), "workspace", "dependencies")
    sections = [settings, *_table(settings, "target").values()]
    for table in (_table(section, kind) for section in sections for kind in _DEPENDENCIES):
        for key in table:
            inherited = _table(table, key).get("workspace")
            base, entry = (workspace, _table(shared, key)) if inherited else (own, _table(table, key))
            other = _beside(base, entry["path"], "Cargo.toml") if "path" in entry else None
            known_as = _library_name(other, tree) if other and "package" not in entry else key
            if known_as.replace("-", "_") == name:
                return _library(other, tree) if other else None
    return _library(own, tree) if _library_name(own, tree) == name else None


def prelude(name: str, importer: str, tree: Tree) -> str | None:
    return _crate(name[:-2], importer, tree) if name.endswith("::") else None


def find_module(specifier: str, importer: str, tree: Tree) -> str | None:
    words = specifier.split(" ")
    if words[0] == "self":
        module: str | None = importer
        for _ in words[1:]:
            module = module and _parent(module, tree)
        return module
    if specifier == "crate":
        return _root(importer, tree)
    return _child(specifier, importer, tree) or prelude(specifier, importer, tree)


def submodule(module: str, name: str, tree: Tree) -> str | None:
    specifier = f"mod {name}"
    return _child(specifier, module, tree) if specifier in _declared(module, tree) else None
