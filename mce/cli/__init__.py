"""The `mce` command. Each subcommand is a file here, imported only when it runs."""

import os
import sys


def main() -> None:
    """Run `mce`. Exit 0 is success, 1 is an error found by `check`, 2 is a refusal or failure."""
    from mce.cli.root import root
    from mce.errors import MceError

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        root(prog_name="mce")
    except MceError as error:
        _fail(str(error), error.hint)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("MCE_DEBUG"):
            raise
        _fail(
            f"unexpected {type(error).__name__}: {error}", "This is a bug. MCE_DEBUG=1 shows the traceback."
        )


def _fail(cause: str, hint: str = "") -> None:
    from mce.cli.terminal import fail

    fail(cause, hint)
    sys.exit(2)
