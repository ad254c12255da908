"""`mce clear`: empty this project's native memory, after a backup."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, showing_warnings, warn
from mce.cli.undo import undo_command
from mce.errors import MceError
from mce.project import Project
from mce.redact import redact
from mce.text.markup import count


@click.command()
@click.option("--apply", is_flag=True, help="Back up and clear, instead of only listing.")
@click.option(
    "--allow-parent",
    is_flag=True,
    help="Also allow clearing memory that belongs to a folder above this project.",
)
@click.option(
    "--no-init-exact",
    is_flag=True,
    help="With --allow-parent, do not give this project a memory folder of its own.",
)
@project_options()
def command(project: Project, form: str, apply: bool, allow_parent: bool, no_init_exact: bool) -> None:
    """Empty this project's Claude Code memory, after a backup. Without --apply, only list the notes."""
    from mce.gc.clear import clear

    with showing_warnings() as warnings:
        done = clear(
            project, apply=apply, allow_parent=allow_parent, init_exact=not no_init_exact, warnings=warnings
        )
    for path, text in done.passed_over:
        warn(redact(f"{project.show(path)}: {text}"))
    skipped = {step.path: step.reason for step in done.run.steps if step.reason} if done.run else {}
    changes, kept = [c for c in done.changes if c.path not in skipped], done.kept | skipped
    if form == "json":
        echo_json(
            {
                "stores": [project.show(store.path) for store in done.stores],
                "changes": [{"action": c.action, "file": redact(project.show(c.path))} for c in changes],
                "kept": [{"file": redact(project.show(path)), "why": why} for path, why in kept.items()],
                "applied": apply,
                "run": done.run and done.run.id,
                "backups": [project.show(path) for path in done.backups],
                "created": str(done.own_folder) if apply and done.own_folder else None,
            }
        )
    else:
        for store in done.stores:
            echo(f"{project.show(store.path)} ({store.why})")
            verbs = {c.path: "remove" if c.after is None else "trim" for c in changes}
            for path, verb in (verbs | dict.fromkeys(kept, "keep")).items():
                why = kept.get(path) or ("only the lines for kept notes stay" if verb == "trim" else "")
                if path.is_relative_to(store.path):
                    echo(redact(f"  {verb:<6}  {path.relative_to(store.path)}{why and f': {why}'}"))
        removed = count(sum(change.after is None for change in changes), "file")
        if done.run:
            echo(f"Removed {removed}. `{undo_command(project, done.run.id)}` brings them back.")
        elif changes:
            echo(f"Would remove {removed}. Nothing has changed: add --apply to back up and clear.")
        else:
            echo(
                "Nothing to clear." if done.stores else "Nothing to clear: this project has no native memory."
            )
        for backup in done.backups:
            echo(f"Verified backup: {project.show(backup)}")
        if done.own_folder:
            echo(f"{'Created' if apply else 'Would create'} {done.own_folder} for this project alone.")
            echo("mce reads it as well as the parent's memory, but Claude Code will not load it.")
    if skipped:
        cause = f"{count(len(skipped), 'note')} could not be cleared"
        raise MceError(cause, hint="Run it again once no agent is writing to memory.")
