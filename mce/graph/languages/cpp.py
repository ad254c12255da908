"""C++. Its syntax trees extend those of C, so `c.py` reads both."""

import dataclasses

from mce.graph.languages import c


def _grammar() -> object:
    import tree_sitter_cpp

    return tree_sitter_cpp.language()


DIALECT = dataclasses.replace(c.DIALECT, grammar=_grammar, queries=("c.scm", "cpp.scm"))
