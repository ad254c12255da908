"""`mce mcp`: serve the project to an agent."""

import click

from mce.cli.options import project_options
from mce.errors import MceError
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
        hint = "Run `mce install --extras mcp`; or, with pip, `pip install '.[mcp]'` in the clone."
        raise MceError("`mce mcp` needs the extra `mcp`, which is not installed", hint=hint) from None
    make_server(project).run("stdio")
