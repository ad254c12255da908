"""A dream's plan as a person reads it."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mce.dream.result import Dream


def echo_plan(dream: "Dream") -> None:
    from mce.text.markup import count, one_line

    if steps := dream.run.made if dream.run else dream.changes:
        click.echo("Changed:" if dream.run else "Plan (nothing has been changed):")
        for step in steps:
            click.echo(f"  {step.action:8}{one_line(dream.project.show(step.path))}")
    if dream.plan.deferred:
        click.echo(f"Deferred by --max-changes: {count(len(dream.plan.deferred), 'fix', 'fixes')}.")
