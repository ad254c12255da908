"""`mce forget`."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, showing_warnings
from mce.project import Project
from mce.text.markup import one_line


@click.command()
@click.argument("notes", nargs=-1, required=True, metavar="NOTE...")
@project_options()
def command(project: Project, form: str, notes: tuple[str, ...]) -> None:
    """Purge every copy that code-dreaming holds of a note. This cannot be undone.

    NOTE is a file name, a path, or a folder for all the notes that were in it. No store is changed, so
    delete the note first.
    """
    from mce.gc.forget import forget
    from mce.gc.session import changing
    from mce.integrations.mem0.purge import purge_mem0

    with showing_warnings() as warnings, changing(project, warnings) as db:
        purge = forget(db, project, notes, purge_mem0)
    shown = [project.show(path) for path in purge.notes]
    left = {project.show(path): why for path, why in purge.left.items()}
    if form == "json":
        remains = [{"file": file, "reason": why} for file, why in left.items()]
        echo_json({"notes": shown, "purged": purge.purged, "left": remains})
        return
    for file in shown:
        echo(f"Forgot {one_line(file)}")
    places = ", ".join(f"{number:,} in {place}" for place, number in purge.purged.items())
    echo(f"Copies and quotes purged: {places or 'none were left'}.")
    if purge.purged["archive"]:
        echo("`mce undo` still takes back the other changes of those runs.")
    for file, why in left.items():
        echo(f"Not purged: {one_line(file)}: {why}")
    echo("Out of our reach: git history, the hosts' transcripts, and reports written with --out-dir.")
