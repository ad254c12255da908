"""Taking in an agent's verdicts, proposals and summary: all or nothing, with every error listed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mce.checks.finding import Fix
from mce.errors import MceError
from mce.files import write_atomically
from mce.project import Project
from mce.redact import PLACEHOLDER, redact
from mce.review import patterns
from mce.review.given import MAX_ITEMS, Errors, fields_of
from mce.review.kinds import KINDS, draft
from mce.review.ledger import Ledger, now, open_ledger
from mce.review.messages import MESSAGE, UNRATED, Finder, find_message
from mce.review.proposal import FAILURE_CLASSES, MODEL, OPEN, Evidence, Proposal, stable_id
from mce.review.reflection import decided_before, guard_personas
from mce.review.sources import MAX_EVIDENCE, SOURCES, missing
from mce.review.sync import settle_one
from mce.review.withheld import ADVICE, secret_values
from mce.text.markup import inline
from mce.workspace import Workspace, open_workspace

SUMMARY_HEADING = "\n## Agent Summary\n"

VERDICTS = ("distinct", "conflict", "supersede", "reword", "merge", *FAILURE_CLASSES)
PROPOSED = tuple(name for name, kind in KINDS.items() if kind.prepare)
_NOTHING = "Nothing durable was found."


@dataclass
class Intake:
    proposals: list[Proposal] = field(default_factory=list)
    """As the ledger now has them. One that was decided before keeps its status."""
    report: Path | None = None
    """The report that took the summary."""


def add(project: Project, given: object, *, origin: str = "agent", find: Finder | None = None) -> Intake:
    """Enter `given`, shaped as `assets/review-add.schema.json` says. Nothing in it can approve anything."""
    shape = {"verdicts": list, "proposals": list, "summary": str, "nothing_durable": bool}
    errors, result = Errors(), Intake()
    top = fields_of(given, shape, (), errors, "input")
    if not top and not errors:
        errors.append(f"input: it needs one of {', '.join(shape)}")
    workspace = open_workspace(project)
    workspace.cache[MESSAGE] = find
    summary = top.get("summary", "").strip() or (_NOTHING if top.get("nothing_durable") else "")
    if summary:
        result.report = max((project.output_dir / "inbox").glob("dream-agent-*.report.md"), default=None)
        if not result.report:
            errors.append("summary: there is no report to add it to; run `mce dream` first")
    with open_ledger(project) as ledger, ledger.transaction():
        for key, take in (("verdicts", _verdict), ("proposals", _proposal)):
            if len(items := top.get(key, [])) > MAX_ITEMS:
                errors.append(f"{key}: there are more than the limit of {MAX_ITEMS:,}")
                continue
            for number, item in enumerate(items):
                with errors.at(f"{key}[{number}]"):
                    proposal = take(ledger, workspace, item, origin)
                    if any(proposal.id == each.id for each in result.proposals):
                        raise MceError(f"{proposal.id} is given twice")
                    result.proposals.append(proposal)
        errors.refuse()
        if result.report:
            _write_summary(result.report, summary)
    return result


def _write_summary(report: Path, summary: str) -> None:
    text = report.read_text(encoding="utf-8", errors="replace")
    head = text.rpartition(SUMMARY_HEADING)[0] or text
    # As list items, which `mce forget` can take out one by one.
    lines = (line.strip().removeprefix("- ") for line in redact(summary).splitlines())
    items = "".join(f"- {inline(line)}\n" for line in lines if line)
    write_atomically(report, f"{head}{SUMMARY_HEADING}\n{items}".encode())


def _item(
    item: object, key: str, choices: tuple[str, ...], own: dict[str, type], errors: Errors
) -> dict[str, Any]:
    """A verdict's or a proposal's fields, which depend on the kind that `key` names."""
    name = item.get(key) if isinstance(item, dict) else None
    if isinstance(name, str) and name not in choices:
        errors.append(f'"{key}" must be one of {", ".join(choices)}')
    kind = KINDS.get(name) if name in choices else None
    needs = kind.needs if kind else ()
    extra = (*needs, *kind.takes) if kind else () if name in choices else ("file", "keep", "text", "remove")
    shape: dict[str, type] = {key: str, **own, **dict.fromkeys(("title", "reason", *extra), str)}
    return fields_of(item, shape, (key, *own, *needs), errors)


def _verdict(ledger: Ledger, workspace: Workspace, item: object, origin: str) -> Proposal:
    errors = Errors()
    given = _item(item, "verdict", VERDICTS, {"id": str}, errors)
    try:
        old = ledger.get(given["id"]) if "id" in given else None
    except MceError as error:
        errors.append(str(error))
    errors.refuse()
    assert old
    settle_one(ledger, workspace, old)  # Its patch may have been applied since it was last read.
    return ledger.save(judge(workspace, ledger.get(old.id), given, origin))


def judge(workspace: Workspace, old: Proposal, given: dict[str, Any], origin: str) -> Proposal:
    """`old` with a verdict. A change of what it would do makes it `new`, so that a person sees it first."""
    verdict, reason = given["verdict"], given.get("reason", "")
    if old.kind == "failure" or verdict in FAILURE_CLASSES:
        return _classed(old, given)
    if old.kind not in (*PROPOSED, "pair", "conflict", "near-duplicate", "stale-status"):
        raise MceError(f"{old.id} is a {old.kind} proposal, which takes no verdict")
    if verdict == "distinct" and old.status == "rejected":
        return old
    if old.status not in OPEN or (verdict == "distinct" and old.status != "new"):
        raise MceError(f"{old.id} is {old.status} already; only `mce review mark` changes a decision")
    if verdict == "distinct" and origin == MODEL and old.kind != "pair":
        # Nobody watches that model, so on a finding its word is only advice.
        return replace(
            old, detail=old.detail | {"rationale": f"The model would close this. {reason}".strip()}
        )
    if verdict == "distinct":
        return replace(old, status="rejected", origin=origin, reason=reason or "distinct", decided=now())
    if lost := missing(workspace, old.evidence):
        raise MceError(f"the text that {old.id} quotes is no longer in {lost.ref}; run `mce dream` again")
    if verdict == "conflict":
        if len(old.evidence) != 2:
            raise MceError("a conflict needs two sides")
        title = given.get("title") or (old.title if old.kind == verdict else "These two sentences disagree")
        new = replace(old, kind=verdict, title=title, detail={"rationale": reason}, origin=origin)
    else:
        new = _with_change(workspace, replace(old, kind=verdict, origin=origin), given)
    same = (new.kind, _change(new)) == (old.kind, _change(old))
    return new if same else replace(new, status="new", reason="", decided="")


def _classed(old: Proposal, given: dict[str, Any]) -> Proposal:
    """A class says where the fault lies, and decides nothing."""
    if old.kind != "failure":
        raise MceError(f"{old.id} is a {old.kind} proposal, and only a failure takes a class")
    if (name := given["verdict"]) not in FAILURE_CLASSES:
        raise MceError(f"{old.id} is a failure, so its verdict is one of {', '.join(FAILURE_CLASSES)}")
    if old.status not in OPEN:
        raise MceError(f"{old.id} is {old.status} already; only `mce review mark` changes a decision")
    title = given.get("title") or old.title.removeprefix(f"{old.detail.get('class')}: ")
    detail = old.detail | {"class": name, "rationale": given.get("reason", "")}
    return replace(old, title=f"{name}: {title}", detail=detail)


def _change(proposal: Proposal) -> dict[str, Any]:
    return {key: value for key, value in proposal.detail.items() if key not in ("rationale", "proof", "line")}


def _with_change(workspace: Workspace, proposal: Proposal, given: dict[str, Any]) -> Proposal:
    kind = KINDS[proposal.kind]
    if absent := [key for key in kind.needs if key not in given]:
        raise MceError(f'{proposal.kind} needs "{absent[0]}"')
    assert kind.prepare
    secrets = secret_values(given.get("text", ""))
    given = given | ({"text": redact(given["text"])} if "text" in given else {})
    detail = kind.prepare(workspace, proposal.evidence, given) | {"rationale": given.get("reason", "")}
    fix = draft(workspace, proposal := replace(proposal, detail=detail))
    assert fix
    guard_personas(workspace, proposal, fix)
    _guard_values(workspace, secrets, fix)
    if pinned := fix.paths & workspace.memory.pinned:
        raise MceError(f"{min(pinned).name} is pinned, and a pinned note is never changed")
    # Whoever approves from the list sees only the title, so no other may hide that sentences are archived.
    title = "" if detail.get("remove") == "note" else given.get("title")
    return replace(proposal, title=title or fix.summary[:1].upper() + fix.summary[1:])


def _guard_values(workspace: Workspace, secrets: list[str], fix: Fix) -> None:
    """The ledger keeps no secret, so refuse words whose secret would come out as something else."""
    written = "".join(edit.text for edit in fix.edits)
    documents = workspace.memory.documents
    replaced = "".join(documents[e.path].text[e.start : e.end] for e in fix.edits if e.path in documents)
    for value in secrets:
        if value not in written and (value in replaced or PLACEHOLDER not in written):
            raise MceError(f'"text" holds a secret that cannot be kept as it is given; {ADVICE}')


def _proposal(ledger: Ledger, workspace: Workspace, item: object, origin: str) -> Proposal:
    errors, evidence = Errors(), []
    given = _item(item, "kind", (*PROPOSED, patterns.KIND), {"evidence": list}, errors)
    if "evidence" in given and not 0 < len(given["evidence"]) <= MAX_EVIDENCE:
        errors.append(f'"evidence" must hold 1 to {MAX_EVIDENCE} quotes')
    for number, each in enumerate(given.get("evidence", [])[:MAX_EVIDENCE]):
        with errors.at(f"evidence[{number}]"):
            evidence.append(_evidence(workspace, each))
    errors.refuse()
    if given["kind"] == patterns.KIND:
        return _pattern(ledger, workspace, given, evidence, origin)
    new = _with_change(workspace, Proposal("", given["kind"], "", tuple(evidence), origin=origin), given)
    if new.kind == "reflection" and (decided := decided_before(workspace, new, ledger.list())):
        return decided
    # Other words for a change that was turned down are no new evidence.
    target = (new.kind, new.subject, new.detail.get("file"))
    for old in ledger.list(kinds=[new.kind], statuses=["rejected"]):
        if (old.kind, old.subject, old.detail.get("file")) == target:
            return old
    change = {key: value for key, value in _change(new).items() if key != "keep"}
    return ledger.add([replace(new, id=stable_id(new.kind, new.subject, change))])[0]


def _pattern(
    ledger: Ledger, workspace: Workspace, given: dict[str, Any], evidence: list[Evidence], origin: str
) -> Proposal:
    if any(each.source != MESSAGE for each in evidence):
        raise MceError("a pattern's evidence must be messages")
    items = [
        find_message(workspace.cache[MESSAGE], each.ref).item(each.quote, _confidence(raw), each.quote)
        for each, raw in zip(evidence, given["evidence"], strict=True)
    ]
    return patterns.enter(ledger, patterns.make(workspace.project, items, given, origin))


def _confidence(item: dict[str, Any]) -> int:
    """The Signal Scan's own figure, a fraction, is a guess and no rating."""
    if (value := item.get("confidence")) is None or (type(value) is float and 0 <= value <= 1):
        return UNRATED
    if type(value) is not int or not 1 <= value <= 5:
        raise MceError('"confidence" must be a whole number from 1 to 5')
    return value


def _as_citation(item: dict[str, Any]) -> dict[str, Any]:
    """A message may also be cited in the words of a signal: `conversation_id`, `message_id` and `text`."""
    _confidence(item)
    if MESSAGE in item:
        return {key: value for key, value in item.items() if key != "confidence"}
    ids = [str(item[key]) for key in ("conversation_id", "message_id") if item.get(key)]
    return {MESSAGE: "/".join(ids), "quote": item.get("quote", item.get("text"))}


def _evidence(workspace: Workspace, item: object) -> Evidence:
    errors = Errors()
    if isinstance(item, dict) and item.keys() & {MESSAGE, "message_id"}:
        item = _as_citation(item)
    source = next((name for name in SOURCES if isinstance(item, dict) and name in item), "file")
    given = fields_of(item, {source: str, "quote": str, "line": int}, (source, "quote"), errors)
    errors.refuse()
    cited = SOURCES[source].cite(
        workspace, Evidence(given[source], given["quote"], given.get("line", 0), source)
    )
    return cited._replace(quote=redact(cited.quote))
