"""The plain forms of `mce query` and `mce index`, run without click, whose import takes longer than they do.

Anything else, help and every mistake included, is left to click.
"""

from pathlib import Path

from mce.cli import answers
from mce.project import open_project

_ONE_ARGUMENT = ("symbols", "callers", "callees", "coupling", "changes")


def run(words: list[str]) -> bool:
    """Run the command if it has a plain form, and say whether it had."""
    options: dict[str, str] = {}
    plain, rest = [], iter(words)
    for word in rest:
        if word == "--json":
            options[word] = "json"
        elif word in ("--repo-root", "--db", "--format", "--limit"):
            options[word] = next(rest, "")
        elif word.startswith("-"):
            return False
        else:
            plain.append(word)
    form, limit = options.get("--format", "text"), options.get("--limit", str(answers.LIMIT))
    if form not in ("text", "json") or not all(options.values()):
        return False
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
    if name in ("search", "coupling") and limit.isdecimal() and len(limit) < 10 and int(limit):
        arguments.append(int(limit))
    elif "--limit" in options:
        return False
    db = Path(options["--db"]) if "--db" in options else None
    project = open_project(options.get("--repo-root", "."), db=db)
    getattr(answers, name)(project, options.get("--json", form), *arguments)
    return True
