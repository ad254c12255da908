"""`broken-import`: an `@` import means a file that exists, but is spelt so that the host does not load it.

The host says nothing, and the rules in that file never reach the agent.

Example: `.claude/CLAUDE.md` has `@docs/testing.md`. An import starts at the file that holds it, so the
spelling that works is `@../docs/testing.md`. A file that is gone is a `stale-path`.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mce.checks.finding import Finding
from mce.memory.document import Document
from mce.memory.instructions import written_imports
from mce.text.markup import code
from mce.workspace import Workspace

_IMPORTERS = ("CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
_WHOLE_NAME = re.compile(r"""@["']?((?:\\ |[^\n\r`@#"'\0]){1,200}?\.(?:mdc?|markdown|txt))(?![\w/-])""")


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding]:
    for document in documents:
        if "@" in document.text and _has_imports(document):
            for start, target in written_imports(document):
                whole = _WHOLE_NAME.match(document.text, start)
                if whole and not os.path.isfile(target):
                    yield from _misspelt(workspace, document, whole)


def _has_imports(document: Document) -> bool:
    """In other files `@path` is only a mention, or starts at the project's root."""
    path = document.path
    if document.store:
        return False
    is_rule = "/.claude/rules/" in path.as_posix()
    return is_rule or any(os.path.realpath(path.with_name(name)) == str(path) for name in _IMPORTERS)


def _misspelt(workspace: Workspace, document: Document, whole: re.Match[str]) -> Iterator[Finding]:
    folder, top = document.path.parent, workspace.project.top
    name = whole[1].replace("\\ ", " ").replace("\\", "/")
    bases = [base for base in (folder, *folder.parents) if base.is_relative_to(top)]
    places = (Path(os.path.normpath(base / name.lstrip("/"))) for base in bases)
    meant = next((path for path in places if path.is_relative_to(top) and os.path.isfile(path)), None)
    if meant is None or meant == document.path:
        return
    shown = code(workspace.project.show(meant))
    works = "@" + Path(os.path.relpath(meant, folder)).as_posix().replace(" ", "\\ ")
    if " " in whole[1].replace("\\ ", ""):
        why = "an import ends at the first space that has no backslash before it"
    elif name.startswith("/") or meant != Path(os.path.normpath(folder / name)):
        why = "an import starts at the folder of the file that holds it, or with `/` at the top of the disk"
    else:
        why = "quotes, backslashes and what follows without a space count as part of an import's name"
    yield Finding(
        "broken-import",
        document.path,
        document.line_of(whole.start()),
        whole[0],
        f"{code(whole[0])} does not load {shown}",
        why,
        works,
        advice=f"Write {code(works)}, with a space or the line's end after it.",
    )
