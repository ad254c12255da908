"""`mce handoff`: a file for the text that the skill hands in."""

from pathlib import Path

import click

from mce.cli.options import PATH, project_options
from mce.cli.terminal import echo_json
from mce.integrations.handoff import new_handoff, remove_handoff
from mce.project import Project


@click.command()
@click.option("--remove", type=PATH, metavar="FILE", help="Remove a file that this command named.")
@project_options(memory=False)
def command(project: Project, form: str, remove: Path | None) -> None:
    """Print a new path, private and ignored by git, where an agent can write text to hand in."""
    if remove:
        remove_handoff(remove)
    file = str(remove) if remove else project.show(new_handoff(project))
    if form == "json":
        echo_json({"file": file})
    elif not remove:
        click.echo(file)
