"""`mce mcp`: serve the project to an agent."""

import click

from mce.cli.options import project_options
from mce.errors import MissingExtra
from mce.project import Project


@click.command()
@project_options(formats=())
def command(project: Project, form: str) -> None:
    """Serve recall, check, capture and the code queries over MCP, on standard input and output.

    \b
    An agent starts it:
      claude mcp add code-dreaming -- mce mcp
      codex mcp add code-dreaming -- mce mcp
    """
    try:
        from mce.integrations.mcp.server import make_server
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "pydantic"):
            raise
        raise MissingExtra("`mce mcp`", "mcp") from None
    make_server(project).run("stdio")
