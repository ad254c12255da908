"""Where a syntax tree has comments and docstrings."""

import re
from collections.abc import Callable, Iterator

import tree_sitter
from tree_sitter import Node

from mce.graph.languages import NAMESPACED, SYMBOLS_ONLY, language_name, language_of

# Where a comment may start. The syntax tree says whether one does.
_OPENER = re.compile(rb"#|//|/\*|--|=begin|\"\"\"|'''")


def comments_in(path: str, source: bytes, root: Node | None = None) -> list[tuple[int, int]]:
    """The byte ranges of the comments of a file that has a grammar. It is parsed unless `root` is given."""
    if not _OPENER.search(source):
        return []
    parser = tree_sitter.Parser(tree_sitter.Language(_grammar(path)()))
    return list(_comments(parser, source, root or parser.parse(source).root_node))


def _grammar(path: str) -> Callable[[], object]:
    name = language_name(path)
    if name in SYMBOLS_ONLY:
        from mce.graph.symbols_only import grammar_of

        return grammar_of(name)
    if name in NAMESPACED:
        from mce.graph.languages.dialects import dialect_named

        return dialect_named(name).grammar
    return language_of(path).grammar


def _comments(
    parser: tree_sitter.Parser, source: bytes, root: Node, *, in_macro: bool = False
) -> Iterator[tuple[int, int]]:
    at = 0
    while found := _OPENER.search(source, at):
        node = root.named_descendant_for_byte_range(*found.span()) or root
        at = found.end()
        if comment := node if _is_comment(node) else _docstring(node):
            yield comment.byte_range
            at = comment.end_byte
        elif node.type == "preproc_arg" and not in_macro:  # The grammar leaves a macro's body unparsed.
            first, at = node.byte_range
            body = source[first:at]
            for start, end in _comments(parser, body, parser.parse(body).root_node, in_macro=True):
                yield first + start, first + end


def _is_comment(node: Node) -> bool:
    """Amid a syntax error, what looks like a long comment may have begun in a string, and hold code."""
    if not node.type.endswith("comment"):
        return False
    is_long = b"\n" in (node.text or b"").rstrip()
    return not (is_long and node.parent and node.parent.is_error)


def _docstring(node: Node) -> Node | None:
    """The string that a node opens, if that string is a whole statement."""
    string = node.parent if node.type == "string_start" else None
    statement = string.parent if string else None
    is_alone = statement and statement.type == "expression_statement" and statement.child_count == 1
    return string if is_alone else None
