"""`mce audit`."""

from pathlib import Path

import click

from mce.cli import terminal
from mce.cli.options import PATH, project_options
from mce.project import Project


@click.command()
@click.argument("files", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option(
    "--max-chars", type=int, default=24_000, metavar="N", help="The most to print [default: 24000]."
)
@project_options()
def command(project: Project, form: str, files: tuple[Path, ...], max_chars: int) -> None:
    """Give a reader the next batch of questions that no check can settle, with the evidence.

    It asks about all notes and instruction files, or those at PATH, the most valuable first. Asking records
    nothing. Give the answers to `mce review add -`, and run it again for the next batch.

    \b
    {"verdicts": [
      {"ids": ["TAG:3-40,44"], "verdict": "holds"},          (or policy, record, unknown)
      {"id": "TAG:52", "verdict": "holds", "anchors": [{"file": FILE, "quote": "..."}]},
      {"id": "TAG:41", "verdict": "reword", "text": "..."},  (an empty text removes it)
      {"id": ID, "verdict": "archive", "reason": "..."},     (a note; or rewrite, keep)
      {"id": ID, "verdict": "distinct"}]}                    (a pair or a signal)
    """
    from mce.audit.batch import next_batch
    from mce.audit.render import render

    with terminal.progress() as step:
        batch = next_batch(project, files, max_chars, form, step)
    for warning in batch.warnings:
        terminal.warn(warning)
    terminal.echo(render(batch))
