"""`mce llm`: the model leg."""

from dataclasses import replace
from typing import Any

import click

from mce.cli.options import project_options, trajectory_option
from mce.cli.terminal import echo, echo_json, echo_next, showing_warnings
from mce.integrations.llm.settings import LlmOptions
from mce.project import Project
from mce.text.markup import count


@click.command()
@click.option(
    "--claude-bin", metavar="CMD", help="Claude Code's command; no shell reads it [default: claude]."
)
@click.option(
    "--max-budget-usd",
    "budget",
    type=float,
    metavar="N",
    help="The spending cap, in US dollars [default: 3].",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="The time limit [default: 600].")
@click.option("--model", metavar="NAME", help="The model [default: the client's].")
@click.option("--again", is_flag=True, help="Also ask about what the model has been shown before.")
@trajectory_option
@project_options()
def command(project: Project, form: str, **options: Any) -> None:
    """Dream, and have a headless Claude Code work through the audit. This costs money or quota.

    The model gets no tools. Its answer joins the review queue and is written as patches; no note changes.
    Without --trajectory, the answer is marked [unverified].
    """
    from mce.cli.proposals import echo_row
    from mce.integrations.llm.run import run_llm

    chosen = {name: value for name, value in options.items() if value is not None}
    with showing_warnings() as warnings:
        outcome = run_llm(project, replace(LlmOptions.from_environment(), **chosen), warnings=warnings)
    if form == "json":
        echo_json(outcome.as_json())
        return
    waiting = [each for each in outcome.proposals if each.status == "new"]
    for proposal in waiting:
        echo_row(proposal)
    click.secho(outcome.summary, bold=True)
    if any(each.status == "rejected" for each in outcome.proposals):
        click.echo("`mce review list --status rejected` shows what it closed.")
    if outcome.left_out:
        click.echo(f"Left for the next run, for lack of money or time: {count(outcome.left_out, 'item')}.")
    echo(f"Report: {outcome.report}")
    if waiting or outcome.patches:
        echo_next([project.command("review", "diff")])
    if outcome.patches:
        click.echo("Or read and apply a patch. The memory-md patches overlap, so take one of them:")
        echo("\n".join(f"  {patch.command}" for patch in outcome.patches))
