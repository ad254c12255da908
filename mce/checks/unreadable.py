"""`unreadable`: a file that cannot be read as it stands. It is reported and never repaired."""

from collections.abc import Iterator

from mce.checks.finding import Finding
from mce.memory.load import Memory
from mce.workspace import Workspace


def check(workspace: Workspace, memory: Memory) -> Iterator[Finding]:
    for path, cause, _ in memory.unreadable:
        yield Finding("unreadable", path, 1, path.name, f"Not checked: {cause}")
    for note in memory.own_notes:
        if note.front.problem:
            position, cause = note.front.problem
            yield Finding(
                "unreadable",
                note.path,
                note.line_of(position),
                note.path.name,
                "The frontmatter is not valid YAML, so its keys were read line by line",
                proof=f"YAML says: {cause}",
                advice="flatten it" if "nest" in cause else "put the value in quotes",
            )
