"""What a script or task runs, with all that it calls in its manifest."""

import re
import zlib
from functools import cache

from mce.evidence import manifests
from mce.evidence.declared.files import Facts, Files
from mce.evidence.verdict import PRESENT, UNKNOWN, Verdict
from mce.memory.claims.runners import Request
from mce.memory.document import Document
from mce.workspace import Workspace

WORD = re.compile(r"[A-Za-z](?:[\w:-]*\w)?")
# With these, a part of the work is defined somewhere else.
_HANDS_OVER = re.compile(
    r"\b(?:turbo|nx|lerna|run-[sp]|npm-run-all|cd)\b|--filter|-[rCF] |\.(?:sh|[cm]?[jt]s|py)\b|[%*]"
)


def _steps(facts: Facts, name: str) -> set[str]:
    """The other tasks that a task's own body names."""
    return {word for body in facts.get(name, ()) for word in WORD.findall(body) if word in facts} - {name}


def _bodies(facts: Facts, name: str) -> list[str]:
    """The bodies of a task and of the tasks that it names, at any depth."""
    reached = [name] if name in facts else []
    seen = set(reached)
    for task in reached:
        called = {*WORD.findall(facts[task][0]), f"pre{task}", f"post{task}"}
        new = sorted(word for word in called - seen if word in facts)
        reached += new
        seen.update(new)
    return [facts[task][0] for task in reached]


def _runs(facts: Facts, name: str, step: str) -> bool:
    word = re.compile(rf"(?<![\w:-]){re.escape(step)}(?![\w:])", re.IGNORECASE)
    return any(map(word.search, _bodies(facts, name)))


class Scripts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.files = cache(self._files_of)

    def _files_of(self, family: str) -> Files:
        def parse(path: str, text: str) -> Facts:
            return {name: [body] for name, body in manifests.parse(family, path, text.encode()).tasks.items()}

        return Files(self._workspace, lambda path: manifests.manifests_among(family, [path]), parse)

    def is_task(self, family: str, name: str) -> bool:
        return name in self.files(family).homes

    def verdict(self, document: Document, request: Request, step: str) -> Verdict:
        """Whether a task runs `step`, which is a program or another task."""
        files, name = self.files(request.family), request.name
        paths = files.nearest(document, files.homes.get(name, []))
        if any(_runs(files.now(path), name, step) for path in paths):
            return PRESENT
        question = f"runs {request.family} {name} {step}"
        change = paths and files.change(question, paths, lambda facts: _runs(facts, name, step))
        if not change:
            return UNKNOWN
        hands_over = any(map(_HANDS_OVER.search, _bodies(files.now(change.path), name)))
        doubt = "what it calls now may still do so" if hands_over else ""
        return Verdict("changed", *change, doubt="several packages have that task" if paths[1:] else doubt)

    def list_verdict(self, family: str, listed: set[str], text: str) -> tuple[str, Verdict]:
        """The one task that calls all the `listed` ones, and whether `text` names all that it calls.

        If a commit added a step, `now` is that step.
        """
        files = self.files(family)
        callers = [
            (path, name)
            for path in files.homes[min(listed)]
            for name in files.now(path)
            if listed <= _steps(files.now(path), name)
        ]
        if len(callers) != 1:
            return "", UNKNOWN
        [(path, name)] = callers

        def left_out(facts: Facts) -> list[str]:
            steps = sorted(_steps(facts, name))
            return [step for step in steps if not all(part in text for part in re.split("[-_:]", step))]

        def holds(facts: Facts) -> bool:
            return listed <= _steps(facts, name) and not left_out(facts)

        if holds(files.now(path)):
            return name, PRESENT
        change = files.change(f"steps {name} {zlib.crc32(text.encode(errors='replace'))}", [path], holds)
        return name, Verdict("changed", *change, left_out(files.now(path))[0]) if change else UNKNOWN
