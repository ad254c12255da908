"""Saving notes that we synthesised, as one run. None is ever saved twice."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mce.checks.finding import Finding, Fix
from mce.gc.apply import apply_changes
from mce.gc.capture import free_path, listing, slug_of, target_store
from mce.gc.change import Change
from mce.gc.journal import Run
from mce.memory.document import Document
from mce.memory.frontmatter_edits import scalar
from mce.memory.links import Links
from mce.memory.load import Memory
from mce.project import Project

KEY = "workflow"
"""In a procedure note's frontmatter: the id of its workflow. It marks the note as ours."""


class Draft(NamedTuple):
    """All of it redacted."""

    id: str
    title: str
    body: str


def once_saved(db: sqlite3.Connection) -> set[str]:
    """The ids of all that was ever saved, even if it was undone or deleted since."""
    query = """SELECT finding FROM fixes JOIN steps ON fixes.run = steps.run AND step = number
        WHERE kind = 'procedure' AND done"""
    return {name for (name,) in db.execute(query)}


def save_procedures(
    db: sqlite3.Connection,
    project: Project,
    memory: Memory,
    drafts: Sequence[Draft],
    warnings: list[str],
) -> tuple[Run, dict[str, Path]]:
    """The run, and each note that it made by its id. Call it inside `changing`."""
    store = target_store(project, memory)
    links = memory.links.get(store) or Links(store, [])
    # They share one change to the index, so they are made together or not at all.
    paths: dict[str, Path] = {}
    for draft in drafts:
        paths[draft.id] = free_path(store.path, f"procedure_{slug_of(draft.title)}", paths.values())
    fix = Fix("save it as a procedure")
    tie = tuple(
        Finding("procedure", path, 1, "", "A repeated workflow", fix=fix, level="info", id=name)
        for name, path in paths.items()
    )
    notes = [Document(paths[each.id], _text(each, paths[each.id]), 0, store) for each in drafts]
    changes = [Change(note.path, store.path, None, note.text.encode(), tie) for note in notes]
    if listed := listing(memory, links, notes, warnings):
        changes.append(replace(listed, findings=tie))
    run = apply_changes(db, project, "distill", changes)
    for step in run.skipped:
        warnings.append(f"{step.path} was skipped: {step.reason}")
    made = {step.path for step in run.made}
    return run, {name: path for name, path in paths.items() if path in made}


def _text(draft: Draft, path: Path) -> str:
    head = [
        f"name: {scalar(path.stem.replace('_', '-'))}",
        f"description: {scalar(f'Repeated workflow: {draft.title}')}",
        "metadata:",
        "  type: procedure",
        f'  {KEY}: "{draft.id}"',
    ]
    return "\n".join(["---", *head, "---", "", draft.body, ""])
