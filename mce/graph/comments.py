"""A file's text without its comments: by tree-sitter where we have a grammar, and by Pygments elsewhere."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mce.graph.languages import NAMESPACED, language_name, language_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# Pygments is slow. In a larger file, comments count as code.
MAX_LEXED_BYTES = 500_000

# Pygments' name for each language without a grammar, and its files' endings.
_LEXERS = {
    "bash": "bash sh zsh",
    "crystal": "cr",
    "csharp": "cs",
    "cuda": "cu",
    "dart": "dart",
    "elixir": "ex exs",
    "elm": "elm",
    "fish": "fish",
    "gdscript": "gd",
    "groovy": "gradle groovy",
    "haskell": "hs",
    "html": "svelte vue",
    "julia": "jl",
    "kotlin": "kt kts",
    "lua": "lua",
    "luau": "luau",
    "nim": "nim",
    "objective-c": "m",
    "objective-c++": "mm",
    "perl": "pl pm",
    "php": "php",
    "powershell": "ps1 psm1",
    "protobuf": "proto",
    "r": "r",
    "ruby": "rake rb",
    "scala": "scala",
    "solidity": "sol",
    "sql": "sql",
    "swift": "swift",
    "toml": "toml",
    "tsx": "astro",
    "yaml": "yaml yml",
    "zig": "zig",
}
_LEXER_OF = {ending: name for name, endings in _LEXERS.items() for ending in endings.split()}
# Where a comment may start. The syntax tree says whether one does.
_PYTHON_OPENER = re.compile(rb"#|\"\"\"|'''")
_C_OPENER = re.compile(rb"/[/*]")


@functools.lru_cache(maxsize=256)  # Checks ask about a file in turn, and commits share most versions.
def without_comments(path: str, source: bytes) -> bytes:
    """A file's text with a space for each comment and docstring. Strings stay: code may use a name in one."""
    ending = path.rpartition(".")[2].lower()
    if name := language_name(path):
        return _parsed(name, ending, source)
    if ending in _LEXER_OF and len(source) <= MAX_LEXED_BYTES:
        return _lexed(_LEXER_OF[ending], source)
    return source


@functools.cache
def _grammar(name: str, ending: str) -> "Language":
    import importlib

    import tree_sitter

    if name in NAMESPACED:
        return tree_sitter.Language(importlib.import_module(f"mce.graph.languages.{name}").DIALECT.grammar())
    return tree_sitter.Language(language_of(f".{ending}").grammar())


def _parsed(name: str, ending: str, source: bytes) -> bytes:
    opener = _PYTHON_OPENER if name == "python" else _C_OPENER
    if not opener.search(source):
        return source
    kept, at = [], 0
    for start, end in _comments(_grammar(name, ending), opener, source):
        kept.append(source[at:start])
        at = end - 1 if source.endswith(b"\n", 0, end) else end  # Some take in their line's end.
    return b" ".join([*kept, source[at:]])


def _comments(
    grammar: "Language", opener: re.Pattern[bytes], source: bytes, *, in_macro: bool = False
) -> Iterator[tuple[int, int]]:
    import tree_sitter

    root, at = tree_sitter.Parser(grammar).parse(source).root_node, 0
    while found := opener.search(source, at):
        node = root.named_descendant_for_byte_range(*found.span()) or root
        at = found.end()
        if comment := node if _is_comment(node) else _docstring(node):
            yield comment.byte_range
            at = comment.end_byte
        elif node.type == "preproc_arg" and not in_macro:  # The grammar leaves a macro's body unparsed.
            first, at = node.byte_range
            for start, end in _comments(grammar, opener, source[first:at], in_macro=True):
                yield first + start, first + end


def _is_comment(node: "Node") -> bool:
    """Amid a syntax error, what looks like a long comment may have begun in a string, and hold code."""
    if not node.type.endswith("comment"):
        return False
    is_long = b"\n" in (node.text or b"").rstrip()
    return not (is_long and node.parent and node.parent.is_error)


def _docstring(node: "Node") -> "Node | None":
    """The string that a node opens, if that string is a whole statement."""
    string = node.parent if node.type == "string_start" else None
    statement = string.parent if string else None
    is_alone = statement and statement.type == "expression_statement" and statement.child_count == 1
    return string if is_alone else None


def _lexed(lexer: str, source: bytes) -> bytes:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, String

    text = source.decode(errors="surrogateescape").replace("\r\n", "\n") + "\n"
    tokens = [(kind, value) for _, kind, value in get_lexer_by_name(lexer).get_tokens_unprocessed(text)]
    if sum(len(value) for _, value in tokens) < len(text):
        return source  # The lexer lost its way, and dropped some of the code.
    kinds = {kind for kind, _ in tokens}
    directives = {kind for kind in kinds if kind in Comment.Preproc or kind in Comment.PreprocFile}
    comments = {kind for kind in kinds if kind in Comment or kind in String.Doc} - directives
    kept = []
    for kind, value in tokens:
        if kind in comments:
            value = " \n" if value.endswith("\n") else " "
        kept.append(value)
    return "".join(kept).encode(errors="surrogateescape")
