"""What the core offers to languages that are unlike Python and JavaScript, tried with a toy one.

The toy has JavaScript's grammar, folder-wide scope, implicit `this`, and `T.f = function` for a method.
"""

import dataclasses
import posixpath

from mce.graph import extract, languages
from mce.graph.languages import javascript
from tests.graph.graph import targets

QUERY = """
(class_declaration name: (_) @name) @definition.class
(class_heritage (_) @extends)
[(function_declaration name: (_) @name) (method_definition name: (_) @name)] @definition.function
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name) right: (_) @scope) @definition.method
(call_expression function: (_) @call)
"""


def test_package_scope_outside_methods_and_implicit_this(tmp_path, monkeypatch):
    (tmp_path / "toy.scm").write_text(QUERY)
    toy = dataclasses.replace(
        javascript.language(".js"),
        queries=(str(tmp_path / "toy.scm"),),
        package=lambda path, codebase: codebase.files_in(posixpath.dirname(path)),
        implicit_this=True,
        explicit_exports=False,
    )
    monkeypatch.setattr(languages, "_load", lambda ending: toy)
    files = {
        "p/a.js": "class A extends B { f() { inherited(); outside(); shared(); far() } }",
        "p/b.js": "class B { inherited() {} }\nfunction shared() {}",
        "p/c.js": "B.outside = function () {}",
        "q/d.js": "function far() {}",
    }
    expected = ["inherited>p/b.js:B.inherited", "outside>p/c.js:B.outside", "shared>p/b.js:shared", "far"]
    assert targets(tmp_path, files) == expected
    assert extract.extract("c.js", files["p/c.js"].encode()).symbols[0].kind == "method"
