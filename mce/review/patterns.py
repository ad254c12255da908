"""A pattern: what a person said in several conversations, and the rule that would spare them the next."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mce.checks.finding import Place
from mce.errors import MceError
from mce.hosts import RULE_HOSTS, follows_imports
from mce.project import Project
from mce.review import destinations as d
from mce.review.ledger import Ledger, now
from mce.review.messages import MESSAGE, Item, project_of
from mce.review.patches import FileChange
from mce.review.proposal import CARRIED_OUT, Evidence, Proposal, stable_id
from mce.review.sources import MAX_EVIDENCE
from mce.review.stance import repeats
from mce.text.dates import utc_time
from mce.text.markup import one_line, portable
from mce.workspace import Workspace

KIND = "pattern"
MAX_RULE = 1_000
IN_FORCE = CARRIED_OUT


def rule_text(text: str) -> str:
    if not 0 < len(flat := one_line(text).removeprefix("- ")) <= MAX_RULE:
        raise MceError(f"a pattern's instruction must have 1 to {MAX_RULE:,} characters")
    return flat


def make(project: Project, items: Iterable[Item], given: Mapping[str, str], origin: str) -> Proposal:
    """A pattern from its evidence and `text`, perhaps with `title`, `reason` and `host`."""
    text = rule_text(given["text"])
    if (host := given.get("host") or d.host_of(text)) not in ("", "all", *RULE_HOSTS):
        raise MceError(f'"host" must be one of all, {", ".join(RULE_HOSTS)}')
    detail = {"text": text, "host": host.removeprefix("all"), "rationale": given.get("reason", "")}
    pattern = _resting_on(Proposal("", KIND, given.get("title") or text, (), detail, origin), items)
    if (number := conversations_of(pattern)) < 2:
        raise MceError(f"a pattern needs evidence from two conversations, and this has {number}")
    projects = sorted({project_of(project, each.workspace_path) for each in items_of(pattern)})
    scope = "global" if len(projects) > 1 else "project"
    if scope == "project" and projects != [project_of(project, "")]:
        raise MceError(f"its evidence is all from another project; add it with --repo-root {projects[0]}")
    text = _as_written(project, text, scope)
    name = stable_id(KIND, scope, text.casefold().rstrip("."))
    placed = pattern.detail | {"text": text, "scope": scope, "projects": projects}
    return replace(pattern, id=name, title=given.get("title") or text, detail=placed)


def _as_written(project: Project, text: str, scope: str) -> str:
    """A project's rule is checked in, so it names no folder of this machine."""
    return portable(text, project.root) if scope == "project" else text


def _resting_on(pattern: Proposal, items: Iterable[Item]) -> Proposal:
    by_message: dict[str, Item] = {}
    for item in sorted(items, key=lambda each: -each.confidence):
        by_message.setdefault(item.ref, item)
    kept = list(by_message.values())[:MAX_EVIDENCE]
    evidence = tuple(Evidence(each.ref, each.quote, 0, MESSAGE) for each in kept)
    return replace(pattern, evidence=evidence, detail=pattern.detail | {"items": [e._asdict() for e in kept]})


def items_of(pattern: Proposal) -> list[Item]:
    return [Item(**each) for each in pattern.detail["items"]]


def conversations_of(pattern: Proposal) -> int:
    return len({each.conversation_id for each in items_of(pattern)})


def enter(ledger: Ledger, new: Proposal) -> Proposal:
    """The same rule again only adds its evidence. No other pattern's status passes to it."""
    text, refs = new.detail["text"], {each.ref for each in new.evidence}
    for old in ledger.list(kinds=[KIND]):
        same_words = old.detail["text"].casefold().rstrip(".") == text.casefold().rstrip(".")
        narrower = (old.detail["scope"], new.detail["scope"]) == ("project", "global")
        if same_words and narrower and old.status == "new":
            ledger.drop([old.id])
            new = _resting_on(new, [*items_of(old), *items_of(new)])
        elif old.id == new.id or (same_words and not narrower):
            projects = sorted({*old.detail["projects"], *new.detail["projects"]})
            old = replace(old, detail=old.detail | {"projects": projects})
            return ledger.save(_resting_on(old, [*items_of(old), *items_of(new)]))
        elif (
            old.status == "rejected"
            and refs <= {each.ref for each in old.evidence}
            and repeats(text, old.detail["text"], [])
        ):
            return old  # Other words for what was turned down are no new evidence.
    return ledger.save(new)


def reworded(project: Project, pattern: Proposal, given: Mapping[str, str]) -> Proposal:
    """Other words need approval again."""
    if unknown := given.keys() - {"text", "title", "reason", "host"}:
        raise MceError(f"a pattern takes no {min(unknown)}")
    old = pattern.detail
    text, host = rule_text(given.get("text", old["text"])), given.get("host", old["host"]).removeprefix("all")
    text = _as_written(project, text, old["scope"])
    detail = old | {"text": text, "host": host, "rationale": given.get("reason", old["rationale"])}
    title = given.get("title") or (text if pattern.title == one_line(old["text"], 300) else pattern.title)
    new = replace(pattern, title=title, detail=detail)
    if (text, host) == (old["text"], old["host"]):
        return new
    fresh = {key: value for key, value in detail.items() if key not in ("applied", "outcome", "branch")}
    if pattern.status in IN_FORCE:
        fresh["replaces"] = [old["text"], old["host"]]
    return replace(new, detail=fresh, status="new", reason="", decided="")


def files_of(project: Project) -> d.Files:
    return d.Files(project.root, project.top)


def destination_of(files: d.Files, pattern: Proposal) -> Path:
    return d.destination(files, pattern.detail["scope"], pattern.detail["host"])


def covered_by(project: Project, pattern: Proposal) -> Place | None:
    files = files_of(project)
    with suppress(MceError):
        imports = follows_imports(pattern.detail["host"])
        return d.covering(files, destination_of(files, pattern), pattern.detail["text"], imports=imports)
    return None


def carry_out(files: d.Files, pattern: Proposal) -> d.Files:
    """Add all its changes to `files`, or raise `MceError` and add none."""
    detail, trial = pattern.detail, replace(files, changes=dict(files.changes))
    if (earlier := detail.get("replaces")) and earlier[0] != detail["text"]:
        d.remove_rule(trial, earlier[0], detail["scope"], earlier[1])
    d.add_rule(trial, detail["text"], detail["scope"], detail["host"], {e.host for e in items_of(pattern)})
    files.changes = trial.changes
    return files


def changes_of(project: Project, pattern: Proposal) -> list[FileChange]:
    return list(carry_out(files_of(project), pattern).changes.values())


def is_made(workspace: Workspace, pattern: Proposal) -> bool:
    return not changes_of(workspace.project, pattern)


def with_approved(
    project: Project, changes: Iterable[FileChange], proposals: Iterable[Proposal], warnings: list[str]
) -> list[FileChange]:
    """`changes`, and on top of them those of the approved patterns."""
    files = d.Files(project.root, project.top, {each.path: each for each in changes})
    for pattern in (each for each in proposals if (each.kind, each.status) == (KIND, "approved")):
        try:
            carry_out(files, pattern)
        except MceError as error:
            warnings.append(f"{pattern.id} cannot be carried out: {error}")
    return list(files.changes.values())


def as_applied(
    project: Project, pattern: Proposal, file: str = "", commit: str = "", *, by_hand: bool = False
) -> Proposal:
    """Start its count. Unless `by_hand`, we found the rule in place, where it may have stood for days."""
    path, at = destination_of(files_of(project), pattern), utc_time(datetime.now(UTC))
    if not by_hand:
        with suppress(OSError):
            at = min(at, max(utc_time(os.stat(path).st_mtime), pattern.decided or pattern.created))
    entry: dict[str, Any] = {"file": file or project.show(path), "project": str(project.root), "at": at}
    applied = [*pattern.detail.get("applied", []), entry | {"commit": commit or None}]
    detail = pattern.detail | {"outcome": {"before": [each.ref for each in pattern.evidence]}}
    return replace(pattern, status="applied", decided=now(), gone=False, detail=detail | {"applied": applied})
