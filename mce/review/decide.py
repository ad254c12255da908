"""A person's side of the ledger: the queue, what a proposal would do, and deciding it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from difflib import unified_diff

from mce.checks.finding import splice
from mce.errors import MceError
from mce.project import Project, shared_state_dir
from mce.redact import redact
from mce.review import patterns
from mce.review.clashes import Clash, find_clashes
from mce.review.inbox import refresh_inbox
from mce.review.intake import judge
from mce.review.kinds import KINDS, draft, is_made, kind_of
from mce.review.ledger import Ledger, open_ledger, read_proposals
from mce.review.model_patches import CUMULATIVE, GLOBAL, LATEST, offered
from mce.review.patches import Patch
from mce.review.proposal import CARRIED_OUT, FAILURE_CLASSES, OPEN, Proposal
from mce.review.skills import skill_diff
from mce.review.sources import missing
from mce.review.sync import settle, settle_one
from mce.workspace import Workspace, open_workspace


def has_ledger(project: Project) -> bool:
    return any((folder / "state.db").exists() for folder in (project.state_dir, shared_state_dir()))


def listing(
    project: Project,
    *,
    statuses: Collection[str] = (),
    kinds: Collection[str] = (),
    everything: bool = False,
    clashes: list[str] | None = None,
) -> list[Proposal]:
    """By default the queue: what is new and waits for a person, most important first.

    A clash waits for a person too, so a sentence on each is added to `clashes`.
    """
    if not has_ledger(project):
        return []
    workspace = open_workspace(project)
    with open_ledger(project) as ledger:
        approved = ledger.list(statuses=["approved"])
        proposals = settle(ledger, workspace)
    if bears_on_patches(workspace, approved):
        refresh_inbox(project, [])  # The files may have been edited or patched since.
    if clashes is not None:
        clashes += [_cannot(name, clash) for name, clash in find_clashes(workspace, proposals).items()]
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


def preview(workspace: Workspace, proposal: Proposal) -> str:
    """The redacted diff that approval leads to; empty if none. Raises `MceError` if it cannot be made."""
    if lost := missing(workspace, proposal.evidence):
        raise MceError(f"the quoted text is no longer in {lost.ref}")
    if proposal.kind == "skill":
        return skill_diff(workspace, proposal)
    lines: list[str] = []
    if proposal.kind == patterns.KIND:
        for path, before, after in patterns.changes_of(workspace.project, proposal):
            name, sides = (
                workspace.project.show(path),
                (redact(before or "").splitlines(), redact(after).splitlines()),
            )
            lines += unified_diff(*sides, "(new)" if before is None else name, name, n=1, lineterm="")
    if not (fix := draft(workspace, proposal)):
        return "\n".join(lines)
    for path in sorted(fix.paths):
        old, name = workspace.memory.documents[path].text, workspace.project.show(path)
        new = "" if path in fix.archive else splice(old, (each for each in fix.edits if each.path == path))
        sides = redact(old).splitlines(), redact(new).splitlines()
        lines += unified_diff(*sides, name, "(archived)" if path in fix.archive else name, n=1, lineterm="")
    return "\n".join(lines)


def outlook(workspace: Workspace, proposal: Proposal) -> tuple[str, str]:
    """The diff that approval leads to, and what stands in its way."""
    try:
        return (preview(workspace, proposal) if proposal.status in OPEN else ""), ""
    except MceError as error:
        return "", str(error)


def clash_of(workspace: Workspace, proposal: Proposal) -> Clash | None:
    """The clash that holds it back, or that would once it is approved."""
    if proposal.status not in OPEN or not kind_of(proposal).draft:
        return None
    others = [each for each in read_proposals(workspace.project, []) if each.id != proposal.id]
    return find_clashes(workspace, [*others, replace(proposal, status="approved")]).get(proposal.id)


def _cannot(name: str, obstacle: str | Clash) -> str:
    return f"{name} cannot be carried out: {obstacle}"


def mark(
    project: Project,
    names: Sequence[str],
    status: str,
    reason: str = "",
    *,
    kind: str = "",
    where: tuple[str, str] = ("", ""),
) -> list[Proposal]:
    """Decide these proposals, all or none. Name one that a person was shown by its `as_seen`.

    Each must be of `kind`, if given. `where` is the file and commit of a pattern that was applied by hand.
    Follow it with `inbox.refresh_inbox` if `bears_on_patches`.
    """
    workspace = open_workspace(project)
    with open_ledger(project) as ledger:
        if status != "applied":  # Whoever says so may also say where, which settling would only guess.
            _catch_up(ledger, workspace, names)
        with ledger.transaction():
            proposals = [_get(ledger, name, kind) for name in names]
            marked = []
            for name, each in zip(names, proposals, strict=True):
                if status == "approved" and not each.run and _is_in_place(workspace, each):
                    marked.append(each)
                    continue
                if status not in CARRIED_OUT:
                    _refuse_taking_back(workspace, each)
                elif status != "applied" and each.status not in CARRIED_OUT:
                    raise MceError(f"{each.id} is {each.status}, and only what was applied can be {status}")
                if (each.kind, status) == (patterns.KIND, "applied"):
                    ledger.save(patterns.as_applied(project, each, *where, by_hand=True))
                marked.append(ledger.mark(each.id, status, reason or _kept_reason(name, each, status)))
            return marked


def _catch_up(ledger: Ledger, workspace: Workspace, names: Iterable[str]) -> None:
    """A patch may have been applied since. What we learn here stays, even if the decision is refused."""
    with ledger.transaction():
        for name in names:
            settle_one(ledger, workspace, ledger.get(name.partition("@")[0]))


def _is_in_place(workspace: Workspace, proposal: Proposal) -> bool:
    return proposal.status in CARRIED_OUT and is_made(workspace, proposal)


def _refuse_taking_back(workspace: Workspace, proposal: Proposal) -> None:
    """The ledger never says that a change is open or turned down while a file holds it."""
    if proposal.run:
        raise MceError(f"{proposal.id} has been applied", hint=f"`mce undo {proposal.run}` takes it back.")
    if _is_in_place(workspace, proposal):
        if proposal.kind == patterns.KIND:
            file = workspace.project.show(
                patterns.destination_of(patterns.files_of(workspace.project), proposal)
            )
        else:
            file = proposal.detail.get("file") or proposal.evidence[-1].ref
        raise MceError(
            f"{proposal.id} has been applied: its change is in {file}",
            hint="Take it out of that file first, then decide again.",
        )


def _kept_reason(name: str, old: Proposal, status: str) -> str:
    """Whoever gives no revision may not have seen the rejection that they overrule, so its reason stays."""
    if "@" in name or old.status != "rejected" or not old.reason or status == "new":
        return ""
    return old.reason if status == "rejected" else f"it had been rejected: {old.reason}"


def _get(ledger: Ledger, name: str, kind: str) -> Proposal:
    proposal = ledger.get(name)
    if kind and proposal.kind != kind:
        raise MceError(f"{proposal.id} is no {kind}", hint=f"See `mce review show {proposal.id}`.")
    return proposal


def update(project: Project, name: str, given: dict[str, str], *, only: str = "") -> Proposal:
    """Give a proposal a verdict, or other words. `given` holds some of a verdict's fields."""
    workspace = open_workspace(project)
    with open_ledger(project) as ledger:
        _catch_up(ledger, workspace, [name])
        with ledger.transaction():
            return ledger.save(_updated(workspace, _get(ledger, name, only), given))


def _updated(workspace: Workspace, old: Proposal, given: dict[str, str]) -> Proposal:
    if old.kind == patterns.KIND:
        return patterns.reworded(workspace.project, old, given)
    if given.keys() <= {"title", "reason"}:
        detail = old.detail | ({"rationale": given["reason"]} if "reason" in given else {})
        origin = "person" if old.origin == "dream" else old.origin
        return replace(old, title=given.get("title", old.title), detail=detail, origin=origin)
    _refuse_taking_back(workspace, old)
    verdict, kind = given.get("verdict", old.kind), kind_of(old)
    if "verdict" not in given and not kind.prepare:
        verdict = "reword" if "text" in given else "supersede"
    kept = {"reason": old.detail.get("rationale", "")}
    if verdict == old.kind:
        carried = set(kind.needs + kind.takes) - ({"text", "remove"} if verdict == "supersede" else set())
        kept |= {key: value for key, value in old.detail.items() if key in carried}
        if verdict == "reword":
            kept["file"] += f":{old.detail['line']}"
    return judge(workspace, old, kept | given | {"verdict": verdict}, "person")


def follow_up(
    project: Project, proposals: Sequence[Proposal], warnings: list[str]
) -> tuple[list[Patch], list[str]]:
    """Bring the patches up to date with these decisions, and return them with the steps that come next."""
    workspace = open_workspace(project)
    patches = refresh_inbox(project, warnings) if bears_on_patches(workspace, proposals) else []
    steps = []
    everything = read_proposals(project, warnings)
    clashes = find_clashes(workspace, everything)
    warnings += [_cannot(name, clash) for name, clash in clashes.items()]
    for proposal in (*proposals, *_rivals(workspace, proposals, everything)):
        if proposal.status != "approved" or proposal.id in clashes:
            continue
        diff, obstacle = outlook(workspace, proposal)
        target = workspace.path(proposal.detail.get("file") or proposal.evidence[-1].ref) if diff else None
        if obstacle:
            warnings.append(_cannot(proposal.id, obstacle))
        elif not diff:
            steps.append(f"{proposal.id}: {kind_of(proposal).on_approval}")
        elif proposal.kind == "skill":
            steps += [patch.command for patch in patches if proposal.id in patch.path.name]
        elif proposal.kind == "pattern" or target in workspace.memory.instruction_paths:
            steps += [patch.command for patch in patches if patch.path.name.startswith("fixes")]
        else:
            steps.append(project.command("dream", "--apply"))
    return patches, list(dict.fromkeys(steps))


def _rivals(
    workspace: Workspace, decided: Sequence[Proposal], everything: Sequence[Proposal]
) -> list[Proposal]:
    """The approved proposals that these decisions may have freed from a clash."""
    withdrawn = {each.id for each in decided if each.status in ("new", "monitor", "rejected")}
    if not withdrawn:
        return []
    as_if = [replace(each, status="approved") if each.id in withdrawn else each for each in everything]
    clashes = find_clashes(workspace, as_if)
    return [each for each in everything if each.id in clashes]


def bears_on_patches(workspace: Workspace, proposals: Iterable[Proposal]) -> bool:
    """Whether deciding these may change the inbox's patches or conflict pages."""
    in_a_patch = offered(workspace, LATEST, CUMULATIVE, GLOBAL)
    return any(
        proposal.kind in ("conflict", "pattern", "skill")
        or proposal.id in in_a_patch
        or any(
            workspace.path(ref) in workspace.memory.instruction_paths
            for ref in (proposal.detail.get("file", ""), *(each.ref for each in proposal.evidence))
        )
        for proposal in proposals
    )
