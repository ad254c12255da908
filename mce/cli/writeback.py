"""`mce writeback`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mce.cli.options import PATH, Handler, project_options
from mce.cli.terminal import echo, echo_json, echo_next, progress, say, warn
from mce.project import Project
from mce.text.markup import count, one_line

if TYPE_CHECKING:
    from mce.integrations.mem0.run import Request, Writeback

_SHOWN = 20
_STATUSES = {
    "confirmed": "confirmed by the code",
    "approved": "approved",
    "needs-approval": "waiting for approval",
    "rejected": "rejected",
    "withheld": "withheld",
}
_ACTIONS = {"add": "added", "update": "updated", "withdraw": "withdrawn"}

config_option = click.option(
    "--mem0-config",
    type=PATH,
    envvar="MCE_MEM0_CONFIG",
    metavar="FILE",
    help="Your own Mem0 configuration, as JSON or YAML [default: an embedded store].",
)


def writeback_options(handler: Handler) -> Handler:
    org = click.option("--org", required=True, metavar="ORG", help="The organisation that the notes are for.")
    mode = click.option(
        "--mode",
        type=click.Choice(["review", "apply"]),
        default="review",
        help="review lists the candidates; apply also sends them [default: review].",
    )
    return org(mode(config_option(handler)))


@click.command()
@writeback_options
@project_options()
def command(project: Project, form: str, org: str, mode: str, mem0_config: Path | None) -> None:
    """Send verified notes to Mem0.

    A note is sent if the code confirms all its claims, or if you approved its text in `mce review`. One that
    went stale or away is withdrawn. Sending needs the extra `mem0`.
    """
    from mce.integrations.mem0.run import prepare

    result = perform(prepare(project, org, apply=mode == "apply", config=mem0_config))
    if form == "json":
        echo_json(result.as_json())
    else:
        show(result)


def perform(request: "Request", rule_files: tuple[Path, ...] = ()) -> "Writeback":
    from mce.integrations.mem0.run import writeback

    with progress() as step:
        result = writeback(request, say, step, rule_files)
    for warning in result.warnings:
        warn(warning)
    return result


def show(result: "Writeback") -> None:
    from mce.integrations.mem0.approvals import send_command

    project, scope, config = result.request.project, result.request.scope, result.request.config
    order = list(_STATUSES)
    if config:
        rows = [
            (_ACTIONS[s.action], s.path, s.reason if s.action == "withdraw" else "") for s in result.steps
        ]
    else:
        ranked = sorted(result.candidates, key=lambda each: order.index(each.status))
        rows = [(c.status, c.note.path, "" if c.is_sendable else c.reason) for c in ranked]
    for label, path, reason in rows[:_SHOWN]:
        echo(f"  {label:16}{one_line(path.name)}{f': {reason}' if reason else ''}")
    if rows[_SHOWN:]:
        echo(f"  … and {len(rows) - _SHOWN:,} more")
    statuses = Counter(each.status for each in result.candidates)
    tally = ", ".join(f"{statuses[name]:,} {words}" for name, words in _STATUSES.items() if statuses[name])
    click.secho(f"Checked {count(len(result.candidates), 'note')}{f': {tally}' if tally else ''}.", bold=True)
    echo(f"Scope: org {scope.org}, repository {scope.repository}")
    if config:
        actions = Counter(step.action for step in result.steps)
        done = ", ".join(f"{actions[name]:,} {words}" for name, words in _ACTIONS.items() if actions[name])
        links = sum(step.entities for step in result.steps)
        linked = f", with {count(links, 'link')} to entities" if links else ""
        echo(f"In {config.label}: {done or 'nothing to change'}{linked}.")
    else:
        echo("Nothing was sent.")
    echo(f"Candidates: {result.file}")
    steps = [project.command("review")] if statuses["needs-approval"] else []
    if not config and (statuses["confirmed"] or statuses["approved"] or steps):
        steps.append(send_command(project, scope.org, result.request.config_file))
    echo_next(steps)
