"""A person's side of the ledger: the queue, what a proposal would do, and deciding it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from mce.errors import MceError
from mce.gc.overlay import Overlay
from mce.project import Project, shared_state_dir
from mce.review.clashes import Clash, find_clashes
from mce.review.inbox import refresh_inbox
from mce.review.json_input import convert, fields_of
from mce.review.kinds import KINDS, PROPOSALS, VERDICTS
from mce.review.ledger import Ledger, open_ledger, read_proposals
from mce.review.model_patches import CUMULATIVE, GLOBAL, LATEST, offered
from mce.review.patches import Patch, diff_to_read
from mce.review.proposal import CARRIED_OUT, OPEN, Proposal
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
        and (p.kind in kinds if kinds else everything or p.is_queued or p.status != "new")
        and (everything or not p.gone or p.status != "new")
    ]
    return in_order(wanted)


def in_order(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Most important first."""
    ranks = {name: rank for rank, name in enumerate(KINDS)}
    return sorted(proposals, key=lambda each: (not each.is_urgent, ranks.get(each.kind, len(ranks))))


def preview(workspace: Workspace, proposal: Proposal) -> str:
    """The redacted diff that approval leads to; empty if none. Raises `MceError` if it cannot be made."""
    if lost := missing(workspace, proposal.evidence):
        raise MceError(f"the quoted text is no longer in {lost.ref}")
    proposal.apply_to(overlay := Overlay(workspace.memory), workspace)
    return diff_to_read(workspace.project, overlay.changes.values())


def outlook(workspace: Workspace, proposal: Proposal) -> tuple[str, str]:
    """The diff that approval leads to, and what stands in its way."""
    try:
        return (preview(workspace, proposal) if proposal.status in OPEN else ""), ""
    except MceError as error:
        return "", str(error)


def clash_of(workspace: Workspace, proposal: Proposal) -> Clash | None:
    """The clash that holds it back, or that would once it is approved."""
    if proposal.status not in OPEN or not proposal.is_planned:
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
                if status == "applied":
                    ledger.save(each.as_applied(project, *where, by_hand=True))
                marked.append(ledger.mark(each.id, status, reason or _kept_reason(name, each, status)))
            return marked


def _catch_up(ledger: Ledger, workspace: Workspace, names: Iterable[str]) -> None:
    """A patch may have been applied since. What we learn here stays, even if the decision is refused."""
    with ledger.transaction():
        for name in names:
            settle_one(ledger, workspace, ledger.get(name.partition("@")[0]))


def _is_in_place(workspace: Workspace, proposal: Proposal) -> bool:
    return proposal.status in CARRIED_OUT and proposal.is_made(workspace)


def _refuse_taking_back(workspace: Workspace, proposal: Proposal) -> None:
    """The ledger never says that a change is open or turned down while a file holds it."""
    if proposal.run:
        raise MceError(f"{proposal.id} has been applied", hint=f"`mce undo {proposal.run}` takes it back.")
    if _is_in_place(workspace, proposal) and (target := proposal.target(workspace)):
        raise MceError(
            f"{proposal.id} has been applied: its change is in {workspace.project.show(target)}",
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


def update(project: Project, name: str, fields: dict[str, str], *, only: str = "") -> Proposal:
    """Give a proposal a verdict, or other words. `fields` holds some of a verdict's fields."""
    workspace = open_workspace(project)
    with open_ledger(project) as ledger:
        _catch_up(ledger, workspace, [name])
        with ledger.transaction():
            return ledger.save(_updated(workspace, _get(ledger, name, only), fields))


def _updated(workspace: Workspace, old: Proposal, fields: dict[str, str]) -> Proposal:
    if edited := old.edited(workspace.project, fields):
        return edited
    _refuse_taking_back(workspace, old)
    implied = "reword" if "text" in fields else "supersede"
    verdict = fields.get("verdict", old.kind if old.as_request() else implied)
    shape = (PROPOSALS | VERDICTS)[verdict]
    shape.require_fit(old)
    kept = old.as_request() if verdict == old.kind else {}
    fields = {"reason": old.rationale} | kept | fields
    if absent := [key for key, each in fields_of(shape).items() if each.required and key not in fields]:
        raise MceError(f'{verdict} needs "{absent[0]}"')
    return convert(fields, shape, besides=fields).judge(workspace, old, "person")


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
        if obstacle:
            warnings.append(_cannot(proposal.id, obstacle))
        elif not diff:
            steps.append(f"{proposal.id}: {proposal.on_approval}")
        else:
            steps += _steps_for(workspace, proposal, patches)
    return patches, list(dict.fromkeys(steps))


def _steps_for(workspace: Workspace, proposal: Proposal, patches: Sequence[Patch]) -> list[str]:
    """Where `--fix` can do what the patch does, it is the better step, as it can be undone."""
    from mce.review.fixing import may_fix

    steps, target = proposal.next_steps(workspace, patches), proposal.target(workspace)
    if target and may_fix(workspace, target) and any(p.is_of_fixes and p.command in steps for p in patches):
        return [workspace.project.command("dream", "--apply", "--fix")]
    return steps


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
    rules = workspace.memory.instruction_paths
    return any(
        proposal.is_in_inbox
        or proposal.id in in_a_patch
        or proposal.target(workspace) in rules
        or any(workspace.path(each.ref) in rules for each in proposal.evidence)
        for proposal in proposals
    )
