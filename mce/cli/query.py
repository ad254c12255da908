"""`mce query`: its arguments and help. `answers.py` does the work."""

import click

from mce.cli import answers
from mce.cli.options import project_options
from mce.graph.schema import EdgeKind
from mce.project import Project

_options = project_options(memory=False)
_limit = click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    default=answers.LIMIT,
    metavar="N",
    help=f"Show at most N results [default: {answers.LIMIT}].",
)


@click.group("query")
def command() -> None:
    """Ask about the code and its history. The index is first built or refreshed if need be."""


@command.command()
@_options
def overview(project: Project, form: str) -> None:
    """Count files, languages, symbols and commits."""
    answers.overview(project, form)


@command.command()
@click.argument("text", nargs=-1, required=True)
@_limit
@_options
def search(project: Project, form: str, text: tuple[str, ...], limit: int) -> None:
    """Find symbols by the words in their names."""
    answers.search(project, form, " ".join(text), limit)


@command.command()
@click.argument("path")
@_options
def symbols(project: Project, form: str, path: str) -> None:
    """List what a file defines."""
    answers.symbols(project, form, path)


@command.command()
@click.argument("name")
@_options
def callers(project: Project, form: str, name: str) -> None:
    """List the calls to NAME, Class.NAME or PATH::NAME."""
    answers.callers(project, form, name)


@command.command()
@click.argument("name")
@_options
def callees(project: Project, form: str, name: str) -> None:
    """List the calls made by NAME, Class.NAME or PATH::NAME."""
    answers.callees(project, form, name)


@command.command()
@click.argument("path")
@_limit
@_options
def coupling(project: Project, form: str, path: str, limit: int) -> None:
    """List the files that are most often committed together with PATH."""
    answers.coupling(project, form, path, limit)


@command.command()
@click.argument("date", required=False)
@click.option("--since", metavar="DATE", help="The same as DATE.")
@_options
def changes(project: Project, form: str, date: str | None, since: str | None) -> None:
    """List the commits since DATE (YYYY-MM-DD), by default a week ago."""
    answers.changes(project, form, date or since)


@command.command()
@click.option("--kind", type=click.Choice(list(EdgeKind.__members__)), help="Only edges of this kind.")
@_options
def edges(project: Project, form: str, kind: str | None) -> None:
    """Print every call, import and other use of a name, as JSON lines."""
    answers.edges(project, form, kind)
