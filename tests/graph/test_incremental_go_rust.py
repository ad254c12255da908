"""Any sequence of edits to Go or Rust leaves the same rows as a fresh build."""

import random

import pytest

from mce.graph.build import refresh
from mce.project import open_project
from tests.graph.graph import dump, edit_at_random
from tests.helpers import write

GO = [
    *("func {f}() *{C} {{ {g}().{f}() }}", "func (c {C}) {f}() {{ c.{g}() }}", "type {C} struct{{ {D} }}"),
    *("type {C} = b.{D}", "var _ = b.{f}().{g}()", "type {C} interface{{ {f}() }}", "func ("),
]
RUST = [
    *("mod a;", "mod b;", "use {m}::*;", "pub use {m}::{C};", "struct {C};", "trait {C} {{ fn {f}() {{}} }}"),
    *("fn {f}() -> {C} {{ {m}::{g}().{f}() }}", "impl {m}::{C} {{ fn {f}(&self) {{ self.{g}() }} }}"),
    *("impl {C} for {D} {{}}", "fn {f}() {{ {C}::{g}() }}", "fn ("),
]
STARTS = {
    "go": ['package a\nimport "m/b"', 'package b\nimport . "m"', 'package a_test\nimport b "m"'],
    "rs": ["mod a; mod b;", "use super::*;", ""],
    "mod": ["module m", "module m", "module n\nreplace m => ./b"],
    "toml": ['[package]\nname = "m"', '[lib]\nname = "m"\npath = "src/a.rs"', "["],
}
GROUPS = [
    (["a.go", "c.go", "a_test.go", "b/a.go", "b/b.go", "go.mod", "b/go.mod"], GO),
    (["src/lib.rs", "src/main.rs", "src/a.rs", "src/a/b.rs", "src/b/mod.rs", "src/b.rs", "Cargo.toml"], RUST),
]


def content(rng, path, templates):
    ending = path.rpartition(".")[2]
    lines = [rng.choice(STARTS[ending])]
    for _ in range(8 if ending in ("go", "rs") else 0):
        (f, g), (c, d) = rng.choices("fg", k=2), rng.sample("XY", 2)
        module = rng.choice(["crate", "super", "a", "crate::b", "m"])
        lines.append(rng.choice(templates).format(f=f, g=g, C=c, D=d, m=module))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_incremental_equals_fresh(tmp_path, seed):
    rng = random.Random(seed)
    paths, templates = GROUPS[seed % 2]
    assert edit_at_random(tmp_path, rng, paths, lambda path: content(rng, path, templates), 12)


@pytest.mark.parametrize("seed", range(6))
def test_forgetting_outlines_changes_no_row(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    paths, templates = GROUPS[seed % 2]
    root = write(tmp_path / "project", {path: content(rng, path, templates) for path in paths})
    kept = dump(refresh(open_project(root, db=tmp_path / "kept.db")).db)
    monkeypatch.setattr("mce.graph.resolve._MAX_OUTLINES", 0)
    assert dump(refresh(open_project(root, db=tmp_path / "forgotten.db")).db) == kept
