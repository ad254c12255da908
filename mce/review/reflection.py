"""The proposal kind `reflection`: a lesson for one subagent, drawn from its log or its transcripts."""

from collections.abc import Iterable

from mce.checks.finding import Fix
from mce.errors import MceError
from mce.memory.reflected import load_bookmark, reflected_agents
from mce.memory.subagents import Agent, Entry, find_agent, read_log
from mce.redact import redact
from mce.review import changes as c
from mce.review.proposal import Evidence, Proposal
from mce.review.sources import SOURCES, Source, spans_of
from mce.text.markup import one_line
from mce.workspace import Workspace

KIND = "reflection"
MIN_QUOTE = 12
"""A shorter quote proves nothing, unless it is the whole entry."""


def _flat(text: str) -> str:
    return " ".join(text.split())


def _entries(workspace: Workspace) -> dict[str, list[Entry]]:
    """What may be cited, by the agent's name."""
    if KIND not in workspace.cache:
        project = workspace.project
        workspace.cache[KIND] = {
            agent.name: [*read_log(project, agent, []), *load_bookmark(project, agent).steps]
            for agent in reflected_agents(project)
        }
    entries: dict[str, list[Entry]] = workspace.cache[KIND]
    return entries


def _cite(workspace: Workspace, evidence: Evidence) -> Evidence:
    name = evidence.ref.partition(" ")[0]
    entry = next((e for entries in _entries(workspace).values() for e in entries if e.id == name), None)
    if not entry:
        raise MceError(f"{one_line(evidence.ref, 80)} is no entry id from `mce dream --agent NAME`")
    quote, text = _flat(redact(evidence.quote)), _flat(entry.text)
    if quote not in text:
        raise MceError(f'the quote "{one_line(quote, 80)}" is not in entry {entry.id}')
    if len(quote) < min(MIN_QUOTE, len(text)):
        raise MceError(f"quote at least {MIN_QUOTE} characters of entry {entry.id}")
    return Evidence(f"{entry.id} {entry.ref}", quote, entry.line, "entry")


SOURCES["entry"] = Source(_cite, lambda *_: True)


def cited(evidence: Iterable[Evidence]) -> set[str]:
    return {each.ref.partition(" ")[0] for each in evidence if each.source == "entry"}


def findings_on(agent: Agent, proposals: Iterable[Proposal]) -> list[Proposal]:
    return [each for each in proposals if each.kind == KIND and each.detail["agent"] == agent.name]


def prepare(workspace: Workspace, evidence: tuple[Evidence, ...], given: c.Detail) -> c.Detail:
    agent = find_agent(workspace.project, given["agent"])
    entries, ids = _entries(workspace).get(agent.name, []), cited(evidence)
    logged = {each.id for each in entries if each.source == "log"}
    if ids.isdisjoint(logged or {each.id for each in entries}):
        raise MceError(f"it must cite an entry of {agent.name}'s {'log' if logged else 'transcripts'}")
    document = workspace.document(given.get("file", str(agent.persona.path)))
    if document.path != agent.persona.path and not (document.store and agent.owns(document.store)):
        raise MceError(
            f"{workspace.project.show(document.path)} is neither {agent.name}'s persona nor its note"
        )
    file, text = workspace.project.show(document.path), given["text"].strip()
    detail = {"agent": agent.name, "file": file, "text": text}
    if "old" in given:
        old = SOURCES["file"].cite(workspace, Evidence(file, given["old"]))
        return detail | c.prepare_reword(workspace, (old._replace(quote=redact(old.quote)),), {"text": text})
    if not text or spans_of(document, text):
        raise MceError(f'"text" must be words that {file} does not have yet')
    return detail


def draft(workspace: Workspace, proposal: Proposal) -> Fix:
    return (c.draft_reword if "old" in proposal.detail else c.draft_rule)(workspace, proposal)


def is_made(workspace: Workspace, proposal: Proposal) -> bool:
    return (c.is_reworded if "old" in proposal.detail else c.has_rule)(workspace, proposal)


def guard_personas(workspace: Workspace, proposal: Proposal, fix: Fix) -> None:
    """No other kind has to cite the log."""
    if proposal.kind != KIND and any(persona.path in fix.paths for persona in workspace.memory.personas):
        raise MceError(f"only a proposal of the kind {KIND} changes a subagent's persona")


def decided_before(workspace: Workspace, new: Proposal, proposals: Iterable[Proposal]) -> Proposal | None:
    """The decided finding that `new` repeats, in its words or its entries, with no entry that is new."""
    agent = find_agent(workspace.project, new.detail["agent"])
    decided = [each for each in findings_on(agent, proposals) if each.status not in ("new", "approved")]
    ids, bookmark = cited(new.evidence), load_bookmark(workspace.project, agent)
    known = set(bookmark.seen).union(*(cited(each.evidence) for each in decided))
    for old in decided:
        same_words = _flat(old.detail["text"]).casefold() == _flat(new.detail["text"]).casefold()
        if ids <= known and (same_words or ids & cited(old.evidence)):
            return old
    return None
