"""`mce check`."""

import json
from pathlib import Path

import click

from mce.cli.options import PATH, project_options
from mce.project import Project


@click.command()
@click.argument("files", nargs=-1, type=PATH)
@project_options()
def command(project: Project, form: str, files: tuple[Path, ...]) -> None:
    """Check memory against the code."""
    from mce.checks.context import Context
    from mce.checks.export import finding_json
    from mce.checks.run import CODE_CHECKS, identify
    from mce.index.build import refresh
    from mce.memory.document import Document, read_document
    from mce.memory.load import Memory, load_memory
    from mce.settings import load_settings

    context = Context(project, refresh(project, line_counts=False).db)
    if files:
        read = [read_document(project.root / file) for file in files]
        memory = Memory([], [], [each for each in read if isinstance(each, Document)])
    else:
        memory = load_memory(project, load_settings(project))
    documents = [each for each in memory.documents.values() if not each.universal]
    findings = identify(context, memory, [f for check in CODE_CHECKS for f in check(context, documents)])
    click.echo(json.dumps({"findings": [finding_json(project, f) for f in findings if not f.marked]}))
