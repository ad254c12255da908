"""A person's side of the ledger: the queue, what a proposal would do, and deciding it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import unified_diff

from mce.checks.finding import splice
from mce.errors import MceError
from mce.project import Project, shared_state_dir
from mce.redact import redact
from mce.review import patterns
from mce.review.inbox import refresh_inbox
from mce.review.intake import judge
from mce.review.kinds import KINDS, draft, kind_of
from mce.review.ledger import Ledger, open_ledger
from mce.review.model_patches import CUMULATIVE, GLOBAL, LATEST, offered
from mce.review.patches import Patch
from mce.review.proposal import FAILURE_CLASSES, OPEN, Proposal
from mce.review.skills import skill_diff
from mce.review.sources import Scene, load_scene, missing
from mce.review.sync import settle


def has_ledger(project: Project) -> bool:
    return any((folder / "state.db").exists() for folder in (project.state_dir, shared_state_dir()))


def listing(
    project: Project, *, statuses: Collection[str] = (), kinds: Collection[str] = (), everything: bool = False
) -> list[Proposal]:
    """By default the queue: what is new and waits for a person, most important first."""
    if not has_ledger(project):
        return []
    scene = load_scene(project)
    with open_ledger(project) as ledger:
        approved = ledger.list(statuses=["approved"])
        proposals = settle(ledger, scene)
    if bears_on_patches(scene, approved):
        refresh_inbox(project, [])  # The files may have been edited or patched since.
    wanted = [
        p
        for p in proposals
        if (p.status in statuses if statuses else everything or p.status == "new")
        and (p.kind in kinds if kinds else everything or kind_of(p).queued or p.status != "new")
        and (everything or not p.gone or p.status != "new")
    ]
    return in_order(wanted)


def in_order(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Most important first."""
    ranks = {name: rank for rank, name in enumerate(KINDS)}
    return sorted(
        proposals, key=lambda p: (p.detail.get("class") != FAILURE_CLASSES[0], ranks.get(p.kind, len(ranks)))
    )


def preview(scene: Scene, proposal: Proposal) -> str:
    """The redacted diff that approval leads to; empty if none. Raises `MceError` if it cannot be made."""
    if lost := missing(scene, proposal.evidence):
        raise MceError(f"the quoted text is no longer in {lost.ref}")
    if proposal.kind == "skill":
        return skill_diff(scene, proposal)
    lines: list[str] = []
    if proposal.kind == patterns.KIND:
        for path, before, after in patterns.changes_of(scene.project, proposal):
            name, sides = (
                scene.project.show(path),
                (redact(before or "").splitlines(), redact(after).splitlines()),
            )
            lines += unified_diff(*sides, "(new)" if before is None else name, name, n=1, lineterm="")
    if not (fix := draft(scene, proposal)):
        return "\n".join(lines)
    for path in sorted(fix.paths):
        old, name = scene.memory.documents[path].text, scene.project.show(path)
        new = "" if path in fix.archive else splice(old, (each for each in fix.edits if each.path == path))
        sides = redact(old).splitlines(), redact(new).splitlines()
        lines += unified_diff(*sides, name, "(archived)" if path in fix.archive else name, n=1, lineterm="")
    return "\n".join(lines)


def outlook(scene: Scene, proposal: Proposal) -> tuple[str, str]:
    """The diff that approval leads to, and what stands in its way."""
    try:
        return (preview(scene, proposal) if proposal.status in OPEN else ""), ""
    except MceError as error:
        return "", str(error)


def mark(
    project: Project,
    names: Sequence[str],
    status: str,
    reason: str = "",
    *,
    seen: Collection[Proposal] = (),
    kind: str = "",
    where: tuple[str, str] = ("", ""),
) -> list[Proposal]:
    """Decide these proposals, all or none. `seen` holds the versions that the person was shown.

    Each must be of `kind`, if given. `where` is the file and commit of a pattern that was applied by hand.
    Follow it with `inbox.refresh_inbox` if `bears_on_patches`.
    """
    with open_ledger(project) as ledger, ledger.transaction():
        proposals = [_get(ledger, name, kind) for name in names]
        shown = {each.id: (each.kind, each.detail) for each in seen}
        for each in proposals:
            if shown and (each.kind, each.detail) != shown.get(each.id):
                raise MceError(f"{each.id} has changed since it was shown", hint="Look at it again.")
            if each.run and status not in ("applied", "verified", "regressed"):
                raise MceError(f"{each.id} has been applied", hint=f"`mce undo {each.run}` takes it back.")
            if status in ("verified", "regressed") and each.status not in (
                "applied",
                "verified",
                "regressed",
            ):
                raise MceError(f"{each.id} is {each.status}, and only what was applied can be {status}")
            if (each.kind, status) == (patterns.KIND, "applied"):
                ledger.save(patterns.as_applied(project, each, *where, by_hand=True))
        return [ledger.mark(each.id, status, reason) for each in proposals]


def _get(ledger: Ledger, name: str, kind: str) -> Proposal:
    proposal = ledger.get(name)
    if kind and proposal.kind != kind:
        raise MceError(f"{proposal.id} is no {kind}", hint=f"See `mce review show {proposal.id}`.")
    return proposal


def update(project: Project, name: str, given: dict[str, str], *, only: str = "") -> Proposal:
    """Give a proposal a verdict, or other words. `given` holds some of a verdict's fields."""
    scene = load_scene(project)
    with open_ledger(project) as ledger, ledger.transaction():
        old = _get(ledger, name, only)
        if old.kind == patterns.KIND:
            return ledger.save(patterns.reworded(project, old, given))
        if given.keys() <= {"title", "reason"}:
            detail = old.detail | ({"rationale": given["reason"]} if "reason" in given else {})
            origin = "person" if old.origin == "dream" else old.origin
            return ledger.save(
                replace(old, title=given.get("title", old.title), detail=detail, origin=origin)
            )
        verdict, kind = given.get("verdict", old.kind), kind_of(old)
        if "verdict" not in given and not kind.prepare:
            verdict = "reword" if "text" in given else "supersede"
        kept = {"reason": old.detail.get("rationale", "")}
        if verdict == old.kind:
            carried = set(kind.needs + kind.takes) - ({"text", "remove"} if verdict == "supersede" else set())
            kept |= {key: value for key, value in old.detail.items() if key in carried}
            if verdict == "reword":
                kept["file"] += f":{old.detail['line']}"
        return ledger.save(judge(scene, old, kept | given | {"verdict": verdict}, "person"))


def follow_up(
    project: Project, proposals: Sequence[Proposal], warnings: list[str]
) -> tuple[list[Patch], list[str]]:
    """Bring the patches up to date with these decisions, and return them with the steps that come next."""
    scene = load_scene(project)
    patches = refresh_inbox(project, warnings) if bears_on_patches(scene, proposals) else []
    steps = []
    for proposal in (each for each in proposals if each.status == "approved"):
        diff, obstacle = outlook(scene, proposal)
        target = scene.path(proposal.detail.get("file") or proposal.evidence[-1].ref) if diff else None
        if obstacle:
            warnings.append(f"{proposal.id} cannot be carried out: {obstacle}")
        elif not diff:
            steps.append(f"{proposal.id}: {kind_of(proposal).on_approval}")
        elif proposal.kind == "skill":
            steps += [patch.command for patch in patches if proposal.id in patch.path.name]
        elif proposal.kind == "pattern" or target in scene.memory.instruction_paths:
            steps += [patch.command for patch in patches if patch.path.name.startswith("fixes")]
        else:
            steps.append(project.command("dream", "--apply"))
    return patches, list(dict.fromkeys(steps))


def bears_on_patches(scene: Scene, proposals: Iterable[Proposal]) -> bool:
    """Whether deciding these may change the inbox's patches or conflict pages."""
    in_a_patch = offered(scene, LATEST, CUMULATIVE, GLOBAL)
    return any(
        proposal.kind in ("conflict", "pattern", "skill")
        or proposal.id in in_a_patch
        or any(
            scene.path(ref) in scene.memory.instruction_paths
            for ref in (proposal.detail.get("file", ""), *(each.ref for each in proposal.evidence))
        )
        for proposal in proposals
    )
