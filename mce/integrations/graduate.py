"""Committing mature patterns to a branch of their own. Only git's objects and one new ref are written."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count as numbers
from pathlib import Path, PurePosixPath

from mce import git
from mce.errors import MceError
from mce.files import is_within
from mce.gc.overlay import FileChange
from mce.hosts import LOWER_NAMES, RULE_HOSTS
from mce.project import Project
from mce.review.destinations import Files
from mce.review.kinds.pattern import Pattern
from mce.review.ledger import open_ledger
from mce.review.patches import make_diff
from mce.review.proposal import OPEN
from mce.review.sync import settle
from mce.text.markup import count
from mce.workspace import open_workspace

MOST = 3
OBSERVATIONS = 3
TOP_CONFIDENCE = 5

_LINK = "120000"
_HOME_PATH = re.compile(r"(?<![\w./-])(?:~/|/(?:home|Users)/[^/\s]+)|[A-Za-z]:\\+Users\\")
# A split or sparse index leaves files in the git folder.
_QUIET = ("core.splitIndex=false", "core.sparseCheckout=false")


@dataclass
class Graduation:
    branch: str = ""
    chosen: list[Pattern] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    """The reason, by id."""
    diff: str = ""
    commit: str = ""


def graduate(project: Project, *, apply: bool = False) -> Graduation:
    if not project.checkout:
        raise MceError(
            f"{project.root} is not in a git repository", hint="`mce patterns mark` gives a patch."
        )
    if not (head := git.ask(project.top, "rev-parse", "--verify", "-q", "HEAD^{commit}")):
        raise MceError("the repository has no commit to branch from", hint="Make a first commit.")
    result, workspace = Graduation(), open_workspace(project)
    with (
        tempfile.TemporaryDirectory(prefix="code-dreaming-") as scratch,
        open_ledger(project) as ledger,
        ledger.transaction(),
    ):
        listed = git.run(project.top, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads")
        branches = set(os.fsdecode(listed).splitlines())
        top = Path(os.path.realpath(scratch), "tree")
        modes = _copy_instructions(project, head, top)
        files = Files(top / project.prefix, top)
        waiting = [p for p in settle(ledger, workspace) if isinstance(p, Pattern) and p.status in OPEN]
        for pattern in sorted(waiting, key=lambda each: (each.status != "approved", -len(each.evidence))):
            no_room = f"only {MOST} go in one run" if len(result.chosen) == MOST else ""
            if why := _obstacle(pattern, branches) or no_room or _take(files, pattern):
                result.passed_over[pattern.id] = why
            else:
                result.chosen.append(pattern)
        if not result.chosen:
            return result
        name = f"dream/graduate-{date.today()}"
        names = (name if number == 1 else f"{name}-{number}" for number in numbers(1))
        result.branch = next(each for each in names if each not in branches)
        result.diff = make_diff(files.overlay.changes.values(), top).text
        if apply:
            result.commit = _commit(project, head, top, list(files.overlay.changes.values()), modes, result)
            for pattern in result.chosen:
                ledger.save(replace(pattern, branch=result.branch))
    return result


def _obstacle(pattern: Pattern, branches: set[str]) -> str:
    items = pattern.items
    if pattern.branch in branches:
        return f"it is on {pattern.branch} already"
    if len(items) < OBSERVATIONS:
        return f"it has {count(len(items), 'observation')}, and needs {OBSERVATIONS}"
    if (confidence := max(each.confidence for each in items)) < TOP_CONFIDENCE:
        return f"its confidence is {confidence}, and must be {TOP_CONFIDENCE}"
    if pattern.is_global:
        return "it is global, so it belongs in your home folder; approve it to get a patch"
    home = str(Path.home())
    if _HOME_PATH.search(pattern.text) or (len(home) > 1 and home in pattern.text):
        return "it names a path in a home folder; reword it with `mce patterns update`"
    return ""


def _take(files: Files, pattern: Pattern) -> str:
    before = dict(files.overlay.changes)
    try:
        pattern.add_rule(files)
    except MceError as error:
        return str(error).replace(f"{files.top}{os.sep}", "")
    return "the committed files cover it already" if files.overlay.changes == before else ""


def _copy_instructions(project: Project, head: str, top: Path) -> dict[str, str]:
    """Lay out the commit's instruction files below `top`, since the work tree's may hold other edits."""
    entries = {}
    for entry in git.paths(project.top, "ls-tree", "-r", "-z", head):
        about, _, name = entry.partition("\t")
        mode, kind, blob = about.split()
        if kind == "blob" and ".." not in name.split("/"):
            entries[name] = mode, blob
    (top / project.prefix).mkdir(parents=True)
    others = [PurePosixPath(name) for rules in RULE_HOSTS.values() for name in rules.other_files]
    # A folder on the way to one of those may be a link.
    endings = tuple(str(part) for path in others for part in (path, *path.parents[:-1]))
    queue = [
        name for name in entries if name.rpartition("/")[2].lower() in LOWER_NAMES or name.endswith(endings)
    ]
    for name in queue:
        path, (mode, blob) = top / name, entries[name]
        if os.path.lexists(path) or not is_within(Path(os.path.realpath(path.parent)), top):
            continue
        data = git.run(project.top, "cat-file", "blob", blob)
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            path.symlink_to(os.fsdecode(data))
            target = Path(os.path.relpath(os.path.realpath(path), top)).as_posix()
            queue += [each for each in entries if each == target or each.startswith(f"{target}/")]
        else:
            path.write_bytes(data)
    return {name: mode for name, (mode, _) in entries.items()}


def _commit(
    project: Project,
    head: str,
    top: Path,
    changes: Sequence[FileChange],
    modes: dict[str, str],
    result: Graduation,
) -> str:
    def run(*args: str, stdin: bytes = b"") -> str:
        with git.writing(top.parent / "index", _QUIET):
            return git.run(project.top, *args, stdin=stdin).decode().strip()

    run("read-tree", head)
    for change in changes:
        name = change.path.relative_to(top).as_posix()
        blob = run("hash-object", "-w", "--no-filters", "--stdin", stdin=(change.after or "").encode())
        run("update-index", "--add", "--cacheinfo", modes.get(name, "100644"), blob, name)
    # Titles and rationales may retell a conversation, so only the rules themselves are named.
    lines = (f"- {each.text} (said {len(each.evidence)} times)\n" for each in result.chosen)
    message = f"Add {count(len(result.chosen), 'rule')} learned from past work\n\n{''.join(lines)}"
    commit = run("commit-tree", "--no-gpg-sign", "-p", head, run("write-tree"), stdin=message.encode())
    # The empty old value makes git refuse a branch that has appeared meanwhile.
    run("update-ref", "-m", "mce graduate", f"refs/heads/{result.branch}", commit, "")
    return commit
