"""`mce restore`."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, warn
from mce.cli.undo import undo_command
from mce.errors import MceError
from mce.markup import count, one_line
from mce.project import Project


@click.command()
@click.argument("notes", nargs=-1, metavar="[NOTE]...")
@project_options()
def command(project: Project, form: str, notes: tuple[str, ...]) -> None:
    """Bring back notes that were lost or archived. Alone, list them.

    NOTE is a file name, a path, or a folder for all the notes that were in it. Nothing is overwritten,
    and `mce undo` takes it back.
    """
    from mce.gc.restore import restore
    from mce.gc.session import changing

    if not notes:
        _list(project, form)
        return
    with changing(project, warn) as db:
        result = restore(db, project, notes)
    for warning in result.warnings:
        warn(warning)
    done = [
        {"action": "edit" if step.before_copy else "create", "file": project.show(step.path)}
        for step in result.run.steps
        if not step.reason
    ]
    if form == "json":
        echo_json({"run": result.run.id, "changes": done, "warnings": result.warnings})
    else:
        for change in done:
            echo(f"{'Linked in' if change['action'] == 'edit' else 'Restored'} {one_line(change['file'])}")
        if done:
            echo(f"To take it back: {undo_command(project, result.run.id)}")
    if not done:
        raise MceError("nothing was restored")


def _list(project: Project, form: str) -> None:
    from mce.gc.restore import restorable
    from mce.gc.session import changing

    with changing(project, warn) as db:
        copies = restorable(db, project)
    if form == "json":
        echo_json(
            {"notes": [{"file": project.show(c.path), "fate": c.fate, "since": c.since} for c in copies]}
        )
    elif copies:
        for copy in copies:
            echo(f"{copy.fate:10}{copy.since[:10]:12}{one_line(project.show(copy.path))}")
        echo(f"{count(len(copies), 'note')} can be brought back: mce restore NOTE")
    else:
        echo("No note is lost or archived.")
