"""`mce signals`: what an agent saw in past exchanges."""

from dataclasses import asdict
from typing import BinaryIO

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, showing_warnings
from mce.learn import signals
from mce.project import Project
from mce.review.json_input import read_json
from mce.text.markup import count, one_line


@click.group()
def command() -> None:
    """Keep the corrections and preferences that an agent finds in `mce exchanges`."""


@command.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--processed",
    metavar="SNAPSHOT[:START:END]",
    multiple=True,
    help="Saved `mce exchanges --json` output, or a slice of it, for `--new-only` to leave out from now on.",
)
@click.option("--all-projects", is_flag=True, hidden=True, expose_value=False)  # Any project's ids are taken.
@project_options()
def add(project: Project, form: str, file: BinaryIO, processed: tuple[str, ...]) -> None:
    """Take signals as JSON, all or nothing. FILE may be - for standard input.

    \b
    [{"conversation_id": ID, "message_id": ID,
      "signals": [{"signal_text": "Use pnpm, not npm", "confidence": 1 to 5}]}]
    """
    read = [key for spec in processed for key in signals.read_saved_exchanges(spec)]
    with showing_warnings() as warnings:
        items = signals.add_signals(project, read_json(file), read, warnings)
    if form == "json":
        echo_json({"count": len(items), "items": [asdict(each) for each in items], "processed": len(read)})
        return
    for item in items:
        echo(f"{item.item_id}  {one_line(item.signal_text, 100)}")
    marked = f", and marked {count(len(read), 'exchange')} as processed" if processed else ""
    echo(f"Kept {count(len(items), 'signal')}{marked}.")


@command.command("list")
@click.option(
    "--days", type=click.IntRange(1, 36_500), metavar="N", help="Only those said in the last N days."
)
@click.option(
    "--min-confidence",
    type=click.IntRange(1, 5),
    default=1,
    metavar="N",
    help="Only those at least this sure, from 1 to 5.",
)
@click.option("--all-projects", is_flag=True, help="Those of every project.")
@project_options()
def list_signals(
    project: Project, form: str, days: int | None, min_confidence: int, all_projects: bool
) -> None:
    """List the signals, with the ids that `mce patterns add` cites."""
    items = signals.list_signals(project, days=days, min_confidence=min_confidence, all_projects=all_projects)
    if form == "text":
        for item in items:
            echo(f"{item.item_id}  {item.confidence}  {item.at[:10]}  {one_line(item.signal_text, 160)}")
        conversations = count(len({each.conversation_id for each in items}), "conversation")
        empty = "No signals. `mce exchanges` has what to read, and `mce signals add` keeps what is found."
        echo(f"{count(len(items), 'signal')} from {conversations}." if items else empty)
        return
    messages = signals.by_message(items)
    echo_json(
        {
            "count": len(messages),
            "signals": messages,
            "item_count": len(items),
            "items": [asdict(each) for each in items],
            "min_confidence": min_confidence,
            "days": days,
            "days_filter_applied": days is not None,
        }
    )
