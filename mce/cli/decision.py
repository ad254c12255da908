"""`mce review diff` and `mce review take`: one decision on all that waits."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, echo_next, plain, showing_warnings
from mce.project import Project
from mce.text.markup import count

_COLOURS = {"+": "green", "-": "red", "#": "cyan"}


@click.command()
@project_options()
def diff(project: Project, form: str) -> None:
    """Show all waiting proposals and safe fixes as one numbered diff."""
    from mce.review.take import show_waiting
    from mce.review.waiting_diff import as_json, render

    with showing_warnings() as warnings:
        waiting, page = show_waiting(project, warnings)
    if form == "json":
        echo_json(as_json(project, waiting) | {"file": str(page)})
        return
    for line in render(project, waiting).split("\n"):
        click.secho(plain(line), fg=_COLOURS.get(line[:1]))
    if waiting.entries or waiting.records:
        echo(f"\nThis diff is also in {page}")
        echo(f"To decide: {project.command('review', 'take', waiting.view, 'all')}")
        echo("In place of all: none, numbers (1,4-6) or files. --except takes the same.")


@click.command()
@click.argument("view")
@click.argument("which", metavar="WHICH...", nargs=-1, required=True)
@click.option("--except", "but", metavar="WHICH", multiple=True, help="Leave these out.")
@click.option("--reject-rest", is_flag=True, help="What is left out is not shown again.")
@project_options()
def take(
    project: Project, form: str, view: str, which: tuple[str, ...], but: tuple[str, ...], reject_rest: bool
) -> None:
    """Approve all, some or none of what `mce review diff` showed.

    VIEW is the name that it printed: if anything has changed since, nothing is done. WHICH is all, none,
    numbers such as 1,4-6, or a file or folder. A change to a persona is taken only by its own number.

    The next `mce dream --apply --fix` makes these changes and no others.
    """
    from mce.review import take as decision

    with showing_warnings() as warnings:
        taken, left, patches = decision.take(project, view, which, but, reject=reject_rest, warnings=warnings)
    if form == "json":
        numbers = {"taken": [each.number for each in taken], "left": [each.number for each in left]}
        echo_json(numbers | {"patches": [patch.as_json() for patch in patches]})
        return
    rest = f" {'Rejected' if reject_rest else 'Still waiting'}: {len(left):,}." if left else ""
    echo(f"Approved {count(len(taken), 'change')}.{rest}")
    if personas := [str(each.number) for each in left if each.is_persona]:
        echo(f"Left out, as a change to a persona is taken only by its number: {', '.join(personas)}.")
    if taken or not left:
        echo_next([project.command("dream", "--apply", "--fix")])
