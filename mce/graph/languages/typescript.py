"""TypeScript and TSX: JavaScript's rules, with more in the query."""

import dataclasses
import functools

from mce.graph.languages import javascript
from mce.graph.languages.base import Language


def _grammar(*, jsx: bool) -> object:
    import tree_sitter_typescript

    return tree_sitter_typescript.language_tsx() if jsx else tree_sitter_typescript.language_typescript()


def language(ending: str) -> Language:
    jsx = ending == ".tsx"
    return dataclasses.replace(
        javascript.language(ending),
        grammar=functools.partial(_grammar, jsx=jsx),
        queries=("ecmascript.scm", "typescript.scm", *(["jsx.scm"] if jsx else [])),
        untyped=javascript.callback_parameter,
    )
