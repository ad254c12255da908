"""The report on one subagent, which the host agent answers with findings that cite its entries."""

import json
from collections.abc import Sequence

from mce.dream.audience import Audience
from mce.dream.report import Section, findings_section, render, status_line, steering
from mce.dream.result import Dream
from mce.learn.lessons import Lessons
from mce.memory.own_output import SIGNATURE
from mce.memory.subagents import Agent, Entry
from mce.review.kinds.reflection import Reflection
from mce.text.markup import code, count, fenced, inline

PROMPT = "_For the agent: read the persona, and hand in each lesson that would change how it works._"
EXAMPLES = 3

_HOW = """\
`text` is added to the end of the persona, or takes the place of the words in `old`. With `file`, it goes to
one of the subagent's notes instead. A person decides. If nothing is worth a change, send
`{"nothing_durable": true}`: until this report is answered, its entries count as new."""
# Every list is bounded already, and an entry that was cut here would be taken as read.
_ALL = 1_000_000


def render_agent_report(
    dream: Dream,
    audience: Audience,
    agent: Agent,
    lessons: Lessons,
    earlier: Sequence[Reflection],
    *,
    has_log: bool,
) -> str:
    show = dream.project.show
    stores = ", ".join(code(show(store.path), 300) for store in dream.memory.stores) or "none"
    facts = [
        f"Persona: {code(show(agent.persona.path), 300)}",
        f"Memory: {stores}",
        f"Log: {code(show(agent.log_folder), 300) if has_log else 'no entries'}",
    ]
    failures = [
        f"{count(len(group), 'time')}:" + "".join(f"\n  - {_entry(each)}" for each in group[-EXAMPLES:])
        for group in lessons.failures
    ]
    decided = [
        f"`{each.id}` **{each.status}** {inline(each.text, 200)}"
        + (f" Reason: {inline(each.reason, 200)}" if each.reason else "")
        for each in reversed(earlier)
    ]
    steps = [f"Read the patch, then apply it: {code(patch.command)}" for patch in dream.outputs[0].patches]
    if dream.changes and not dream.options.apply:
        steps.append("Make the fixes to notes and write the log: run the same command with `--apply`")
    if dream.run:
        steps.append(f"To take the changes back: `mce undo {dream.run.id}`")
    if lessons.waiting:
        steps.append(
            f"Answer this report and run again for {count(lessons.waiting, 'older entry', 'older entries')}"
        )
    steps += [f"Warning: {inline(warning, 400)}" for warning in dream.warnings]
    sections = [
        Section("Steering Instructions", steering(dream.options.instructions)),
        Section("Subagent", "", facts),
        _listing("Recurring Failures", failures),
        _listing("Corrections", [_entry(each) for each in lessons.corrections]),
        _listing("Log Entries Since the Last Reflection", [_entry(each) for each in lessons.entries]),
        findings_section(dream, audience)._replace(room=5_000, more="`--json` has them all"),
    ]
    if decided:
        intro, more = "Raise none of these again without a new entry.", "see `mce review list --all`"
        sections.append(Section("Earlier Findings", intro, decided, len(decided), 3_000, more))
    if steps:
        sections.append(Section("Next Steps", "", steps, len(steps), 3_000))
    sections.append(Section("Agent Summary", _request(agent, has_log)))
    name = inline(agent.name, 100)
    head = f"{SIGNATURE}\n# Dream report: subagent {name}\n\n{status_line(dream, audience, 'file')}\n"
    return head + "".join(render(section, audience, section.room or _ALL) for section in sections)


def _listing(title: str, items: list[str]) -> Section:
    return Section(title, "" if items else "Nothing new.", items, len(items), _ALL)


def _entry(entry: Entry) -> str:
    place = f"{entry.ref}:{entry.line}" if entry.line else entry.ref
    heading = f" ({inline(entry.heading, 60)})" if entry.heading else ""
    # In a code span nothing is escaped, so the words can be quoted as they stand.
    return f"`{entry.id}` {code(place, 120)}{heading}: {code(entry.text, 400)}"


def _request(agent: Agent, has_log: bool) -> str:
    evidence = [{"entry": "ID", "quote": "its own words"}]
    finding = {
        "kind": "reflection",
        "agent": agent.name,
        "text": "...",
        "reason": "...",
        "evidence": evidence,
    }
    example = fenced(json.dumps({"summary": "...", "proposals": [finding]}), "json")
    rule = f"Each must quote an entry of the {'log' if has_log else 'transcripts'}."
    return f"{PROMPT}\n\n{rule} Send them to `mce review add -`:\n\n{example}\n\n{_HOW}"
