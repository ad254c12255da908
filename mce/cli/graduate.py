"""`mce graduate`: mature patterns, on a branch for review."""

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json
from mce.integrations.graduate import graduate
from mce.project import Project
from mce.text.markup import count


@click.command()
@click.option("--apply", is_flag=True, help="Make the branch. Without it, only show what it would hold.")
@project_options()
def command(project: Project, form: str, apply: bool) -> None:
    """Commit at most 3 mature patterns, as rules, to a new dream/graduate-DATE branch, for review.

    A pattern is mature with confidence 5 and 3 or more observations, unless it was rejected.
    Your working tree, staging area and current branch stay as they are, and nothing is pushed.
    """
    result = graduate(project, apply=apply)
    if form == "json":
        chosen = [{"id": p.id, "title": p.title, "instruction": p.text} for p in result.chosen]
        echo_json(
            {
                "applied": bool(result.commit),
                "branch": result.branch or None,
                "commit": result.commit or None,
                "patterns": chosen,
                "passed_over": [{"id": name, "reason": why} for name, why in result.passed_over.items()],
                "diff": result.diff,
            }
        )
        return
    for name, why in result.passed_over.items():
        echo(f"{name} stays: {why}.")
    if not result.chosen:
        echo("No pattern is ready to graduate.")
        return
    echo(result.diff)
    rules = count(len(result.chosen), "rule")
    if apply:
        echo(f"Committed {rules} to {result.branch}. To read it: git show {result.branch}")
    else:
        echo(f"Dry run: `mce graduate --apply` commits {rules} to {result.branch}.")
