"""`mce serve`: the dashboard."""

from importlib.util import find_spec

import click

from mce.cli.options import project_options
from mce.cli.terminal import echo, echo_json, tell
from mce.errors import MissingExtra
from mce.project import Project


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on [default: a free one].",
)
@project_options()
def command(project: Project, form: str, port: int) -> None:
    """Serve the dashboard, and print the address to open in a browser.

    It listens on 127.0.0.1 only. The address that it prints holds a token, which lasts until it stops.
    """
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise MissingExtra("the dashboard", "dashboard")
    from mce.integrations.dashboard.server import serve

    def ready(url: str) -> None:
        if form == "json":
            echo_json({"url": url})
        else:
            echo(url)
            tell(f"Open that address to see {project.root.name}. Keep it private. Ctrl-C stops the server.")

    serve(project, port, ready)
