"""`mce uninstall`: remove what `mce install` put there."""

from pathlib import Path

import click

from mce.cli.install import chosen_project, describe, place_options
from mce.cli.terminal import echo, echo_json
from mce.hosts import HOSTS, SKILL_HOSTS
from mce.integrations.install import places, uninstall

_DONE = {
    "removed": "removed the skill from {}",
    "absent": "no skill is installed at {}",
    "foreign": "left {} alone, since `mce install` did not make it",
}


@click.command()
@click.option(
    "--target",
    type=click.Choice([*SKILL_HOSTS, "both"]),
    default="both",
    help="The agent to remove it from [default: both].",
)
@place_options
def command(target: str, scope: str | None, repo_root: Path | None, form: str, as_json: bool) -> None:
    """Remove the skill. Notes, archives and the files that you added or edited stay."""
    outcomes = [uninstall(place) for place in places(target, chosen_project(scope, repo_root))]
    if as_json or form == "json":
        echo_json({"skills": [describe(each) for each in outcomes]})
        return
    for each in outcomes:
        echo(f"{HOSTS[each.place.host].title}: {_DONE[each.action].format(each.place.folder)}")
        for name in each.kept:
            echo(f"  kept {name}, which you added or edited")
    if files := [str(each.place.hooks_file) for each in outcomes if each.action == "removed"]:
        echo("Your notes, their archives and the cached environment stay.")
        echo(
            f"If you added the hooks or the cron line, take them out of {', '.join(files)} and your crontab."
        )
