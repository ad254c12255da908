"""Which commit wrote each line of a file."""

import re
from pathlib import Path

from mce import git
from mce.history.commit import Commit
from mce.history.log import decode, safe_subject

_HEADER = re.compile(r"([0-9a-f]{40,64}) \d+ \d+")


def blame(top: Path, path: str, text: str) -> list[Commit | None]:
    """The commit that wrote each line of `text`, as the file at `path`. None for a line that no commit has.

    Changes of spacing do not count. Raises `GitError` if git does not track the file.
    """
    options = ("--porcelain", "-w", "--contents", "-")
    output = git.run(top, "blame", *options, "--", path, stdin=text.encode(errors="replace"))
    commits: dict[str, Commit] = {}
    lines: list[Commit | None] = []
    sha, time = "", 0
    # Git describes a commit only the first time that it comes up.
    for line in decode(output).split("\n"):
        key, _, value = line.partition(" ")
        if line.startswith("\t"):
            lines.append(commits.get(sha))
        elif header := _HEADER.match(line):
            sha = header[1]
        elif key == "committer-time":
            time = int(value)
        elif key == "summary" and sha.strip("0"):
            commits[sha] = Commit(sha, time, safe_subject(value))
    return lines
