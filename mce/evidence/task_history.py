"""The commit that took a task out of its manifest."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mce import git
from mce.checkout import describes_another_project
from mce.evidence.manifests import Manifest, parse
from mce.evidence.verdict import MISSING, UNKNOWN, Verdict
from mce.history.commit import Commit
from mce.history.log import safe_subject

# The newest commits that are read, of those whose change to a manifest mentions the name.
MAX_COMMITS = 200
MAX_MANIFESTS = 2000

_ALIKE = 0.7
_RAW = re.compile(r"^:\d+ \d+ (\w+) (\w+) \w+\t(.+)", re.M)


def removal(top: Path, family: str, name: str, paths: list[str]) -> Verdict:
    """What became of a task that these manifests lack. Git walks far faster with paths than with globs."""
    specs = [f":(top,literal){path}" for path in paths if not describes_another_project(path)]
    if not 0 < len(specs) <= MAX_MANIFESTS:
        return UNKNOWN
    uncommitted = git.run(top, "diff-index", "--raw", "--no-abbrev", "HEAD", "--", *specs)
    committed = [(old, path) for old, _, path in _RAW.findall(uncommitted.decode(errors="replace"))]
    blobs = _blobs(top, (old for old, _ in committed))
    if any(name in parse(family, path, blobs[old]).tasks for old, path in committed):
        return UNKNOWN
    # A task that is a file need not hold its own name.
    word = name.rpartition(":")[2] if family == "rake" else name
    search = [] if family == "mise" else [f"-G{word.replace('.', '[.]')}"]
    was_seen = False
    for walk in (["--no-merges"], ["--merges", "-m"]):
        changes = list(_changes(top, [*walk, "--full-history", *search, "HEAD", "--", *specs]))
        if was_seen:  # A merge dropped it. Later merges of older branches only seem to do so again.
            changes.reverse()
        blobs = _blobs(top, (sha for _, _, *pair in changes for sha in pair))
        for commit, path, old, new in changes:
            before, after = parse(family, path, blobs[old]), parse(family, path, blobs[new])
            if name in after.tasks and name not in before.tasks:
                was_seen = True
            if name in before.tasks and name not in after.tasks:
                if family == "npm" and re.match(rf"(?:npx )?{re.escape(name)}(?: |$)", before.tasks[name]):
                    return UNKNOWN  # It only wrapped the program of that name, which may still run.
                return Verdict("deleted", commit, path, _successor(name, before, after))
        if len({commit for commit, *_ in changes}) == MAX_COMMITS:
            return UNKNOWN
        if not was_seen:
            return MISSING
    return UNKNOWN


def _changes(top: Path, selection: list[str]) -> Iterator[tuple[Commit, str, str, str]]:
    options = ("--raw", "--no-abbrev", "--no-renames", "--text", "--format=%x00%H %ct %s")
    log = git.run(top, "log", *options, f"--max-count={MAX_COMMITS}", *selection)
    for entry in log.decode(errors="replace").split("\0")[1:]:
        header, _, files = entry.partition("\n")
        sha, time, subject = header.split(" ", 2)
        for old, new, path in _RAW.findall(files):
            yield Commit(sha, int(time), safe_subject(subject)), path, old, new


def _blobs(top: Path, shas: Iterable[str]) -> dict[str, bytes]:
    """The id that stands for no file gives no bytes."""
    blobs = dict.fromkeys(shas, b"")
    wanted = [sha for sha in blobs if sha.strip("0")]
    output = git.run(top, "cat-file", "--batch", stdin="\n".join(wanted).encode()) if wanted else b""
    at = 0
    for sha in wanted:
        end = output.index(b"\n", at)
        size = output[at:end].split()[-1]
        at = end + 1
        if size.isdigit():
            blobs[sha] = output[at : at + int(size)]
            at += int(size) + 1
    return blobs


def _successor(name: str, before: Manifest, after: Manifest) -> str | None:
    """The one task that came in the same commit with much the same body."""
    from difflib import SequenceMatcher

    def words(task: str, body: str) -> list[str]:
        return re.findall(r"\w+", body[:2000].replace(task, "_"))

    old = words(name, before.tasks[name])
    scores = {
        new: 1.0 if body == before.tasks[name] else SequenceMatcher(None, old, words(new, body)).ratio()
        for new, body in after.tasks.items()
        if old and new not in before.tasks
    }
    best = [new for new, score in scores.items() if score >= _ALIKE and score == max(scores.values())]
    return best[0] if len(best) == 1 else None
