"""`mce adopt`: merge a stranded store into this project's memory."""

from pathlib import Path

import click

from mce.cli.options import PATH, project_options
from mce.cli.terminal import echo, echo_json, showing_warnings
from mce.cli.undo import undo_command
from mce.errors import MceError
from mce.project import Project
from mce.redact import redact
from mce.text.markup import count


@click.command()
@click.argument("store", type=PATH)
@project_options()
def command(project: Project, form: str, store: Path) -> None:
    """Move the notes of STORE, left by a worktree or a rename, into this project's memory.

    Nothing is overwritten: on a name clash both notes are kept. `mce status` lists the stranded stores.
    """
    from mce.gc.adopt import adopt

    with showing_warnings() as warnings:
        done = adopt(project, store, warnings)
    if done.run and (step := next((step for step in done.run.steps if step.reason), None)):
        cause = redact(
            f"the merge is incomplete, and no note was lost: {step.path} was skipped: {step.reason}"
        )
        raise MceError(cause, hint="Run it again once no agent is writing to memory.")
    if form == "json":
        notes = [
            {"from": redact(str(old)), "to": redact(project.show(new))} for old, new in done.homes.items()
        ]
        echo_json({"store": project.show(done.target), "notes": notes, "run": done.run and done.run.id})
    elif not done.run:
        echo(f"Nothing to adopt: {done.source} holds no notes.")
    else:
        echo(f"Merged {done.source}\n  into {done.target}")
        for old, new in done.homes.items():
            renamed = f": now {new.name}, since the name was taken" if old.name != new.name else ""
            remark = ": an equal note is here already" if old in done.already_here else renamed
            echo(redact(f"  {old.relative_to(done.source)}{remark}"))
        if done.index_lines:
            echo(f"The index gained {count(done.index_lines, 'line')}.")
        echo(f"`{undo_command(project, done.run.id)}` takes it back.")
