"""Any sequence of edits leaves the same rows as a fresh build."""

import random

import pytest

from mce.graph.build import refresh
from tests.graph.graph import EDGES, edit_at_random, rows

PYTHON = [
    *("def {f}(): return {C}()", "def {f}() -> {C}: ...", "{f} = {g}", "{f} = {C}()", "__all__ = ['{f}']"),
    *("class {C}:\n def {f}(self): self.{g}()", "class {C}({D}):\n def {f}(self): super().{g}()"),
    *("from {m} import {f}, {C}", "from {m} import *", "from . import a", "from .b import {f} as {g}"),
    *("import {m}\n{m}.{f}().{g}()", "from {m} import {C}\n{C}().{f}()", "{f}()", "{f}.{g}()", "def ("),
]
SCRIPT = [
    *("export function {f}() {{ return new {C}() }}", "export const {f} = {g}", "export default {f}"),
    *("export class {C} extends {D} {{ {f}() {{ this.{g}() }} }}", "export class {C} {{ {f}() {{}} }}"),
    *("import {{ {f}, {C} }} from '{s}'; {f}(); new {C}().{g}()", "export * from '{s}'"),
    *("import {f} from '{s}'; {f}()", "import * as n from '{s}'; n.{f}().{g}()"),
]
SETTINGS = ['{{"name": "lib", "main": "{s}"}}', '{{"compilerOptions": {{"paths": {{"lib": ["{s}"]}}}}}}']
GROUPS = [
    (["a.py", "b.py", "p/__init__.py", "p/a.py", "p/b.py", "src/b.py", "a/__init__.py"], PYTHON),
    (["a.ts", "a.js", "b.ts", "b/index.js", "c.ts", "package.json", "tsconfig.json"], SCRIPT),
]


def content(rng, path, templates):
    def line(choices):
        (f, g), (c, d) = rng.choices("fg", k=2), rng.sample("XY", 2)
        module, specifier = rng.choice(["a", "b", "p", "p.a"]), rng.choice(["./a", "./b", "./c", "lib"])
        return rng.choice(choices).format(f=f, g=g, C=c, D=d, m=module, s=specifier)

    return line(SETTINGS) if path.endswith(".json") else "\n".join(line(templates) for _ in range(7))


@pytest.mark.parametrize("seed", range(12))
def test_incremental_equals_fresh(tmp_path, seed):
    rng = random.Random(seed)
    paths, templates = GROUPS[seed % 2]
    assert edit_at_random(tmp_path, rng, paths, lambda path: content(rng, path, templates), 15, prepend=True)


def test_only_changed_files_are_parsed(repo):
    repo.commit({"a.py": "from b import f\nf()", "b.py": "def f(): ...", "c.py": ""})
    assert refresh(repo.project).parsed == 3
    assert refresh(repo.project).parsed == 0
    repo.write({"b.py": "def g(): ...", "c.py": ""})
    done = refresh(repo.project)
    assert done.parsed == 1
    assert [edge[6] for edge in rows(done.db, EDGES)] == [None, None]
