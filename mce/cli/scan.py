"""`mce scan`: a folder as a trajectory."""

from pathlib import Path
from typing import Any

import click

from mce.cli.options import PATH, project_options
from mce.cli.terminal import echo_json, echo_next, plain
from mce.integrations.scan.run import Limits, scan
from mce.project import Project
from mce.text.markup import count, one_line

_DEFAULT = Limits()
_NUMBER: dict[str, Any] = {"type": click.IntRange(1), "metavar": "N", "show_default": True}


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("-o", "--output", type=PATH, required=True, metavar="FILE", help="The Markdown to write.")
@click.option(
    "--write-manifest", type=PATH, metavar="FILE", help="Record what was read, for --since-manifest."
)
@click.option(
    "--since-manifest", type=PATH, metavar="FILE", help="Include only what changed since this record."
)
@click.option("--max-files", default=_DEFAULT.files, help="Quote at most N files.", **_NUMBER)
@click.option(
    "--max-file-chars",
    default=_DEFAULT.file_characters,
    help="Quote at most N characters of each file.",
    **_NUMBER,
)
@click.option(
    "--max-chars", default=_DEFAULT.characters, help="Quote at most N characters in all.", **_NUMBER
)
@project_options(memory=False)
def command(
    project: Project,
    form: str,
    folder: Path,
    output: Path,
    write_manifest: Path | None,
    since_manifest: Path | None,
    **numbers: int,
) -> None:
    """Turn a folder into a bounded, redacted Markdown file for `mce dream --trajectory`.

    Ignored, heavy, binary and credential files are left out, and no symbolic link is followed.
    """
    limits = Limits(numbers["max_files"], numbers["max_file_chars"], numbers["max_chars"])
    result = scan(folder, output, limits, since=since_manifest, manifest=write_manifest)
    left_out = sorted(result.left_out.items())
    if form == "json":
        lists = {
            key: list(map(one_line, getattr(result, key))) for key in ("added", "changed", "removed", "cut")
        }
        reasons = {reason: list(map(one_line, names)) for reason, names in left_out}
        echo_json({"output": str(output), **lists, "unchanged": result.unchanged, "left_out": reasons})
        return
    click.secho(plain(f"Wrote {output}: {result.summary}."), bold=True)
    if result.cut:
        click.echo(f"Cut to {limits.file_characters:,} characters: {count(len(result.cut), 'file')}.")
    if left_out:
        click.echo(f"Left out: {', '.join(f'{reason} ({len(names):,})' for reason, names in left_out)}.")
    if "over the limits" in result.left_out:
        click.echo("For the rest, raise --max-files and --max-chars, or scan again since a manifest.")
    echo_next([project.command("dream", "--trajectory", str(output))])
