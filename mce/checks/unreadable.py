"""`unreadable`: a file that cannot be read as it stands.

No other check can see into it, so without this finding it would pass for sound.

Example: a note was saved as Latin-1, or its frontmatter is not valid YAML. There is no fix, since a wrong
guess would spoil the text.
"""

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
            line = note.line_of(position)
            # Agents often leave a description with a colon in it unquoted. It is read all the same.
            is_read = bool(note.description) and note.text.startswith("description:", note.line_span(line)[0])
            yield Finding(
                "unreadable",
                note.path,
                line,
                note.path.name,
                "The frontmatter is not valid YAML, so its keys were read line by line",
                proof=f"YAML says: {cause}",
                advice="flatten it" if "nest" in cause else "put the value in quotes",
                level="info" if is_read else None,
            )
