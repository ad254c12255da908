"""Doubts as a person reads them."""

from collections.abc import Sequence

import click

from mce.checks.finding import Doubt
from mce.project import Project
from mce.text.markup import count, one_line

_LONGEST = 300
_MOST_SHOWN = 30


def echo_doubts(project: Project, doubts: Sequence[Doubt]) -> None:
    """Print `file:line`, the chance that it is wrong, and the reasons."""
    for doubt in doubts[:_MOST_SHOWN]:
        lines = f"{doubt.line}-{doubt.end}" if doubt.end > doubt.line else doubt.line
        place = click.style(f"{one_line(project.show(doubt.path))}:{lines}:", bold=True)
        click.echo(f"\n{place} {click.style('doubt', fg='blue', bold=True)} {doubt.score:.0%}")
        for reason in doubt.why:
            click.echo(f"  {click.style('why:', fg='cyan')} {one_line(reason, _LONGEST)}")
    if not doubts:
        click.echo("No doubts.")
        return
    more = f" These are the first {_MOST_SHOWN}; --json has all." if len(doubts) > _MOST_SHOWN else ""
    click.echo(
        f"\n{count(len(doubts), 'doubt')}, the likeliest first.{more} A doubt is no proof: read the line."
    )
