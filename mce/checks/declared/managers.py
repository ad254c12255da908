"""A line uses a package manager that the project has left.

Example: a guide says `yarn install`, and a commit replaced `yarn.lock` with `pnpm-lock.yaml`.
"""

import re
from collections.abc import Iterator

from mce.checks.declared.judged import Judged, claim_at, line_at, source_of
from mce.checks.stale import Account
from mce.evidence.declared.managers import Managers
from mce.memory.document import Document
from mce.workspace import Workspace

_ALONE = r"(?= *(?:$|[`#&;|]|--(?!global)))"
# npm, Bun, pip and uv also install and run what is not the project's, so only some of their commands count.
_USE = re.compile(
    r"(?<![\w./@-])(?:"
    r"(?:yarn|pnpm|poetry|pipenv|pdm)(?![\w/@-]|\.\w| (?:global|dlx|create|add -g))(?: (?-i:[a-z][\w:-]*+))?"
    rf"|(?:npm|bun) (?:(?:install|i|ci){_ALONE}|run [\w:-]++(?![./]))|npm (?:test|start)\b"
    r"|uv (?:sync|lock|add)\b"
    r"|pip install (?:-r requirements\.txt|-e \S*+)"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_BLOCK = 2000


def judge(workspace: Workspace, document: Document) -> Iterator[Judged]:
    source, reported = source_of(document), set()
    for block in document.blocks:
        for use in _USE.finditer(source.text, block.start, block.end) if block.kind != "html" else ():
            word = use[0].partition(" ")[0]
            manager, line = word.lower(), document.line_of(use.start())
            verdict = workspace.shared(Managers).verdict(manager)
            is_code = block.kind == "fence" or source.text[use.start() - 1 : use.start()] == "`"
            end = use.end() if is_code else use.start() + len(word)
            claim = claim_at("command", source, block, use.start(), end)
            if not verdict.is_stale:
                yield Judged(claim, verdict)
                continue
            # Beside the new manager, the old one is a contrast or a choice.
            is_short = block.end - block.start <= _LONGEST_BLOCK
            around = source.text[block.start : block.end] if is_short else line_at(document, use.start())
            if (manager, line) in reported or re.search(rf"\b{verdict.now}\b", around, re.IGNORECASE):
                continue
            reported.add((manager, line))
            if manager == "npm" and document.role != "rules":
                verdict = verdict._replace(doubt="advice for any project is often written with npm")
            if manager == "pip":
                verdict = verdict._replace(doubt="pip may still be able to install the project")
            account = Account(f"The project uses {verdict.now} now, not {manager}", "changed", verdict.now)
            yield Judged(claim, verdict, account)
