"""The launchers' private environment, built with no network from the packages that the tests run on."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from tests.helpers import SOURCE, write


def lending_path(tools):
    """A PATH whose `uv`, kept in `tools`, lends our packages and logs what it was asked for to `uv.log`."""
    packages, log = (shlex.quote(str(p)) for p in (Path(click.__file__).parent.parent, tools / "uv.log"))
    lend = f'for site in "${{4%/bin/*}}"/lib/*/site-packages; do echo {packages} > "$site/lent.pth"; done'
    write(tools, {"uv": f'#!/bin/sh\necho "$*" >> {log}\n{lend}\n'})
    (tools / "uv").chmod(0o755)
    return os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])


def lend_environment(cache):
    """Have `bin/mce` build its environment in the cache folder `cache`."""
    env = os.environ | {"PATH": lending_path(cache / "lender"), "XDG_CACHE_HOME": str(cache)}
    subprocess.run([SOURCE / "bin/mce", "--environment"], env=env, check=True, capture_output=True)
