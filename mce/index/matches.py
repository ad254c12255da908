"""Parsing a file and running its language's query."""

import functools
from collections import defaultdict
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from mce.index.languages.base import Language

Match = dict[str, list[Node]]
MAX_SYNTAX_DEPTH = 500  # Code nested deeper in the syntax tree is not read.
_DETAILS = frozenset({"name", "type", "value", "each", "owner", "object"})


@functools.cache
def _compile(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query, dict[int, str]]:
    grammar = tree_sitter.Language(language.grammar())
    folder = Path(__file__).with_name("languages")
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in language.queries)
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, source), {}


def find_matches(language: Language, source: bytes) -> tuple[Node, dict[str, list[Match]]]:
    """The root node, and the query's matches by their main capture."""
    parser, query, roles = _compile(language)
    root = parser.parse(source).root_node
    found = defaultdict(list)
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(MAX_SYNTAX_DEPTH)
    for pattern, match in cursor.matches(root):
        if (role := roles.get(pattern)) is None:
            role = roles[pattern] = min(
                match.keys() - _DETAILS, key=lambda name: (name[0] == "_", name == "scope")
            )
        found[role].append(match)
    return root, found
