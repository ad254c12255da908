"""Find lines of instruction files and notes that a later commit corrected, for `doubts.py` to learn from.

    python benchmarks/corrections.py REPOSITORY... > corrections.jsonl

A correction is a small edit that takes a name, a number or a few words out of a line. Additions, new wrapping
and rewrites of a whole document are none. Nobody reads these labels, so some are only changes of mind.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from mce import git

DOCUMENTS = (
    "*CLAUDE.md", "*AGENTS.md", "*GEMINI.md", "*copilot-instructions.md", ".claude/rules/*",
    ".cursor/rules/*", ".serena/memories/*", ".claude/agent-memory/*", ".claude/memory/*", "memory-bank/*",
    ".claude/skills/*SKILL.md",
)  # fmt: skip
COMMITS_READ = 150
COMMITS_KEPT = 3
WORD = re.compile(r"\w+(?:[.-]\w+)*")
FACT = re.compile(r"`[^`]+`|\b\d[\d.]*\b|\w+[_./]\w[\w./-]*|\w*[a-z][A-Z]\w*")
DATE = re.compile(r"20\d\d-\d\d-\d\d")
HUNK = re.compile(r"^@@ -(\d+).*\n((?:[-+\\].*\n)*)", re.MULTILINE)


def corrected_lines(patch: str) -> list[int]:
    """The numbers, before the patch of one file, of the lines that it corrected."""
    written = "\n".join(line for line in patch.split("\n") if line.startswith("+"))
    found = []
    for start, body in HUNK.findall(patch):
        old, new = ([line[1:] for line in body.split("\n") if line.startswith(sign)] for sign in "-+")
        successors = [set(WORD.findall(line.lower())) for line in new]
        kept = set().union(*successors)
        for number, line in enumerate(old, int(start)):
            line = DATE.sub("", line).strip().lstrip("0123456789.")
            words = set(WORD.findall(line.lower()))
            lost = words - kept
            if not lost or line in written:
                continue
            lost_fact = any(lost.intersection(WORD.findall(fact.lower())) for fact in FACT.findall(line))
            is_edited = any(2 * len(words & each) >= len(words) for each in successors)
            if (is_edited and (lost_fact or len(lost) <= 2)) or (lost_fact and len(old) <= 3):
                found.append(number)
    return found


def corrections(top: Path) -> Iterator[dict]:
    """For each commit, its corrected documents. The code is as of the commit, and the text as before it."""
    options = ("--no-merges", "--diff-filter=M", "-p", "-U0", f"-{COMMITS_READ}", "--format=%x00%H")
    for entry in git.run(top, "log", *options, "--", *DOCUMENTS).decode(errors="replace").split("\0")[1:]:
        sha, *patches = entry.split("\ndiff --git ")
        documents = {}
        for patch in patches:
            name = re.search(r"^--- a/(.*?)\t?$", patch, re.MULTILINE)
            if name and (lines := corrected_lines(patch + "\n")) and patch.count("\n-") <= 40:
                documents[name[1]] = lines
        if documents:
            yield {"top": str(top), "code": sha.strip(), "text": f"{sha.strip()}^", "wrong": documents}


def best(top: Path) -> list[dict]:
    """Commits that change nothing but documents come first: those lines were wrong for a while."""

    def worth(case: dict) -> int:
        changed = git.paths(top, "diff-tree", "-r", "-z", "--name-only", case["text"], case["code"])
        is_tidying = all(path.endswith((".md", ".mdc")) for path in changed)
        return min(sum(map(len, case["wrong"].values())), 12) * (4 if is_tidying else 1)

    cases = sorted(corrections(top), key=lambda case: -sum(map(len, case["wrong"].values())))
    return sorted(cases[:15], key=worth, reverse=True)[:COMMITS_KEPT]


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        for case in best(Path(folder).resolve()):
            print(json.dumps(case), flush=True)
