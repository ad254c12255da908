"""`mce log`: past runs, with their diffs."""

from typing import TYPE_CHECKING

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo_json, plain
from mce.project import Project

if TYPE_CHECKING:
    from mce.gc.journal import Run

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("name", metavar="[RUN]", required=False)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="Runs to show, 0 for all [default: 10].",
)
@click.option("--diff/--no-diff", "diffs", default=True, help="Show each file's diff [default: on].")
@project_options()
def command(project: Project, form: str, name: str | None, limit: int, diffs: bool) -> None:
    """List the runs that changed notes, newest first, or show one.

    Diffs are made from the archived bytes, with secrets redacted.
    """
    from mce.gc.journal import find_run
    from mce.gc.log import history, run_json
    from mce.text.markup import count

    runs = history(project)
    shown = [find_run(runs, name)] if name else runs[::-1][: limit or None]
    older = 0 if name else len(runs) - len(shown)
    if form == "json":
        echo_json({"runs": [run_json(project, run) for run in shown], "older": older})
        return
    for run in shown:
        _show(project, run, diffs)
    if older:
        click.echo(f"Not shown: {count(older, 'older run')}. `mce log -n 0` shows all.")
    if not runs:
        click.echo("No run has changed a note yet.")


def _show(project: Project, run: "Run", diffs: bool) -> None:
    from mce.gc.log import diff
    from mce.text.markup import count, one_line

    what = f"undo of {run.undoes}" if run.undoes else run.command
    when = f"{run.started[:16].replace('T', ' ')} UTC"
    click.secho(f"run {run.id}  {what}, {when}: {count(len(run.made), 'file')} changed", bold=True)
    if run.project != project.root:
        click.echo(f"  From {one_line(str(run.project))}")
    if not run.finished:
        click.echo("  Still running, or cut off. The next `mce dream` finishes it.")
    for step in run.made:
        undone = f" (undone by {step.undone_by})" if step.undone_by else ""
        click.echo(f"  {step.action:8}{one_line(project.show(step.path))}{undone}")
        for summary in ["Our copies of it were purged."] if step.forgotten else step.summaries:
            click.echo(f"    {one_line(summary, 300)}")
        for line in plain(diff(project, step)).split("\n")[2:-1] if diffs else ():
            click.secho(f"      {line}", fg=_COLOURS.get(line[:1]))
    for step in run.skipped:
        click.echo(f"  skipped {one_line(f'{project.show(step.path)}: {step.reason}')}")
    click.echo()
