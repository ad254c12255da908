"""`mce restore`."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, showing_warnings, warn
from mce.cli.undo import undo_command
from mce.errors import MceError
from mce.project import Project
from mce.text.markup import count, one_line


@click.command()
@click.argument("notes", nargs=-1, metavar="[NOTE]...")
@click.option("--list", "listing", is_flag=True, help="List the versions of NOTE.")
@click.option("--version", metavar="ID", help="Bring back this version of NOTE.")
@click.option("--diff", is_flag=True, help="Only show what would change in NOTE.")
@project_options()
def command(
    project: Project, form: str, notes: tuple[str, ...], listing: bool, version: str | None, diff: bool
) -> None:
    """Bring back notes that were lost, archived or overwritten. Alone, list them.

    NOTE is a file name, a path, or a folder for all the notes that have gone from it. Text that is replaced
    is kept as a version, and `mce undo` takes it back.
    """
    from mce.gc.restore import find_note, preview, restore, restore_version
    from mce.gc.session import changing
    from mce.gc.versions import find_version

    about_one = listing or diff or version is not None
    if about_one and len(notes) != 1:
        raise MceError("--list, --version and --diff need exactly one NOTE", hint="Name the note.")
    if listing and (diff or version is not None):
        raise MceError("--list goes with neither --version nor --diff", hint="Leave one out.")
    if not notes:
        _list(project, form)
        return
    if listing:
        _list_versions(project, form, notes[0])
        return
    with showing_warnings() as warnings, changing(project, warnings) as db:
        chosen = None if version is None else find_version(db, find_note(db, project, notes[0]), version)
        if diff:
            path = chosen.path if chosen else find_note(db, project, notes[0])
            _show_diff(form, project.show(path), preview(db, project, path, chosen))
            return
        result = restore_version(db, project, chosen) if chosen else restore(db, project, notes)
    for warning in result.warnings:
        warn(warning)
    done = [
        {"action": step.action, "file": project.show(step.path)}
        for step in result.run.steps
        if not step.reason
    ]
    if form == "json":
        echo_json({"run": result.run.id, "changes": done, "warnings": result.warnings})
    else:
        for change in done:
            verb = "Restored" if change["file"] in map(project.show, result.notes) else "Linked in"
            echo(f"{verb} {one_line(change['file'])}")
        if done:
            echo(f"To take it back: {undo_command(project, result.run.id)}")
    if not done:
        raise MceError("nothing was restored")


def _list(project: Project, form: str) -> None:
    from mce.gc.restore import restorable
    from mce.gc.session import changing

    with showing_warnings() as warnings, changing(project, warnings) as db:
        copies = restorable(db, project)
    if form == "json":
        echo_json(
            {"notes": [{"file": project.show(c.path), "fate": c.fate, "since": c.since} for c in copies]}
        )
    elif copies:
        for copy in copies:
            echo(f"{copy.fate:13}{copy.since[:10]:12}{one_line(project.show(copy.path))}")
        echo(f"{count(len(copies), 'note')} can be brought back: mce restore NOTE")
    else:
        echo("No note is lost or archived. `mce restore NOTE --list` shows a note's earlier versions.")


def _show_diff(form: str, file: str, diff: str) -> None:
    if form == "json":
        echo_json({"file": file, "diff": diff})
    else:
        echo(diff.removesuffix("\n") or "Nothing would change.")


def _list_versions(project: Project, form: str, name: str) -> None:
    from mce.gc.restore import find_note, text_now
    from mce.gc.session import changing
    from mce.gc.versions import versions_of
    from mce.storage.blobs import read_blob

    with showing_warnings() as warnings, changing(project, warnings) as db:
        path = find_note(db, project, name)
        now, versions = text_now(path), []
        for each in versions_of(db, path):
            if (data := read_blob(db, each.digest)) is None:
                warn(f"our copy of version {each.id} is damaged or cannot be read")
                continue
            past = "overwritten" if each.overwritten else "earlier"
            state = "current" if data == now else past
            versions.append((each.id, each.seen, len(data.splitlines()), state))
    if form == "json":
        listed = [dict(zip(("id", "seen", "lines", "state"), each, strict=True)) for each in versions]
        echo_json({"file": project.show(path), "versions": listed})
        return
    echo(f"{one_line(project.show(path))} has {count(len(versions), 'version')}.")
    for version, seen, lines, state in versions:
        echo(f"  {version}  {seen[:16].replace('T', ' ')} UTC  {count(lines, 'line'):>11}  {state}")
    if versions:
        command = project.command("restore", name, "--version", "ID")
        echo(f"To bring one back: {one_line(command)}. Add --diff to see it first.")
