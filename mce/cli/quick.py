"""The plain forms of `mce query`, `index` and `retrieve`, run without click, which is slow to import.

Anything else, help and every mistake included, is left to click.
"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from mce.cli.terminal import echo, echo_json, tell, warn
from mce.project import Project, open_project

if TYPE_CHECKING:
    from mce.recall.retrieve import Recalled

_SHARED = ("--repo-root", "--db", "--format")
_RETRIEVE = ("--query", "--file", "--max-items", "--max-tokens", "--memory-dir")
_ONE_ARGUMENT = ("symbols", "callers", "callees", "coupling", "changes")


def run(words: list[str]) -> bool:
    """Run the command if it has a plain form, and say whether it had."""
    options: dict[str, str] = {}
    plain, rest = [], iter(words)
    valued = _SHARED + (_RETRIEVE if words[0] == "retrieve" else ("--limit",))
    for word in rest:
        if word == "--json":
            options[word] = "json"
        elif word in valued:
            options[word] = next(rest, "")
        elif word.startswith("-"):
            return False
        else:
            plain.append(word)
    form = options.get("--format", "text")
    if form not in ("text", "json") or not all(options.values()):
        return False
    form = options.get("--json", form)
    return _retrieve(options, form) if plain == ["retrieve"] else _ask_graph(plain, options, form)


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 10 and int(word) > 0


def _open(options: dict[str, str], memory_dir: str | None = None) -> Project:
    db = Path(options["--db"]) if "--db" in options else None
    folder = Path(memory_dir) if memory_dir else None
    return open_project(options.get("--repo-root", "."), db=db, memory_dir=folder)


def _retrieve(options: dict[str, str], form: str) -> bool:
    from mce.recall.retrieve import MAX_ITEMS, MAX_TOKENS, retrieve

    items, tokens = options.get("--max-items", str(MAX_ITEMS)), options.get("--max-tokens", str(MAX_TOKENS))
    if not (_is_count(items) and _is_count(tokens)):
        return False
    project = _open(options, options.get("--memory-dir", os.environ.get("MCE_MEMORY_DIR")))
    query, file = options.get("--query", ""), Path(options["--file"]) if "--file" in options else None
    fetch_models(query)
    show_recalled(retrieve(project, query, file=file, max_items=int(items), max_tokens=int(tokens)), form)
    return True


def fetch_models(query: str) -> None:
    from mce.text import semantic

    if query.strip():
        semantic.fetch(tell, warn)


def show_recalled(recalled: "Recalled", form: str) -> None:
    for warning in recalled.warnings:
        warn(warning)
    if form == "json":
        echo_json(recalled.as_json())
    elif recalled.items:
        echo(str(recalled))
    else:
        print("No notes to show.", file=sys.stderr)


def _ask_graph(plain: list[str], options: dict[str, str], form: str) -> bool:
    from mce.cli import answers

    limit = options.get("--limit", str(answers.LIMIT))
    arguments: list[object]
    match plain:
        case ["index"]:
            name, arguments = "index", []
        case ["query", "overview"]:
            name, arguments = "overview", []
        case ["query", "search", *text] if text:
            name, arguments = "search", [" ".join(text)]
        case ["query", name, argument] if name in _ONE_ARGUMENT:
            arguments = [argument]
        case _:
            return False
    if name in ("search", "coupling") and _is_count(limit):
        arguments.append(int(limit))
    elif "--limit" in options:
        return False
    getattr(answers, name)(_open(options), form, *arguments)
    return True
