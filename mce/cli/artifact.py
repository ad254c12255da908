"""`mce artifact`: share the index."""

from pathlib import Path

import click

from mce.cli import terminal
from mce.cli.options import PATH, project_options
from mce.graph.artifact import DEFAULT_NAME, Shared, export_graph, import_graph
from mce.project import Project

_FILE_HELP = f"The artifact [default: {DEFAULT_NAME}]."


@click.group("artifact")
def command() -> None:
    """Share the index, so that a teammate parses only what differs."""


@command.command("export")
@click.option("--output", type=PATH, metavar="FILE", help=_FILE_HELP)
@project_options(memory=False)
def export(project: Project, form: str, output: Path | None) -> None:
    """Write the index of HEAD to one compressed file, without uncommitted work."""
    with terminal.progress() as step:
        done = export_graph(project, output and output.expanduser().absolute(), step)
    _show(project, form, "Exported to", done)


@command.command("import")
@click.option("--input", "source", type=PATH, metavar="FILE", help=_FILE_HELP)
@project_options(memory=False)
def import_(project: Project, form: str, source: Path | None) -> None:
    """Check an artifact, then replace the index with it."""
    _show(project, form, "Imported into", import_graph(project, source and source.expanduser()))


def _show(project: Project, form: str, verb: str, done: Shared) -> None:
    for warning in done.warnings:
        terminal.warn(warning)
    if form == "json":
        terminal.echo_json(done._asdict() | {"file": project.show(done.file)})
        return
    size = f"{done.size / 1e6:,.2f} MB" if done.size >= 1e6 else f"{done.size / 1e3:.1f} kB"
    terminal.echo(f"{verb} {project.show(done.file)} ({size}), as of {done.head[:7]}")
    terminal.echo(f"  files: {done.files:,}\n  symbols: {done.symbols:,}\n  commits: {done.commits:,}")
