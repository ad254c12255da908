"""Build the private environment for `bin/mce`: build_environment.py READY_FILE [EXTRA...]

The environment is the folder of READY_FILE, which is written last. It holds the dependencies only, at the
versions in constraints.txt. This runs before they exist, so it uses the standard library alone.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent


class BuildError(Exception):
    """The cause, and on a second line the next step."""


def build(ready: Path, extras: list[str]) -> None:
    wanted = requirements(extras)
    # ONNX Runtime has no build for 3.15, and an installer would compile NumPy before it found that out.
    if sys.version_info >= (3, 15) and any(name.startswith("onnxruntime") for name in wanted):
        hint = f"Remove {ready.parent}, put an earlier python3 first on PATH, and run this again."
        raise BuildError(f"the extras semantic and mem0 need Python 3.14 or earlier\n  {hint}")
    folder = ready.parent
    python, unfinished = folder / "bin" / "python", folder / "unfinished"
    marks = [*(ready.with_name(f"{ready.name}-{extra}") for extra in extras), ready]
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if python.exists() and all(mark.exists() for mark in marks):
            return
        print(f"Setting up code-dreaming in {folder} (once)", file=sys.stderr)
        if unfinished.exists() or not python.exists():
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        unfinished.touch()
        try:
            install(python, wanted, lock.fileno())
        except BuildError:
            # A download that failed broke nothing, so an environment that worked is kept.
            if ready.exists():
                unfinished.unlink()
            raise
        unfinished.unlink()
        for mark in marks:
            mark.touch()


def requirements(extras: list[str]) -> list[str]:
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = project.get("optional-dependencies", {})
    for extra in extras:
        if extra not in optional:
            raise BuildError(f"there is no extra called {extra!r}\n  Choose from: {', '.join(optional)}.")
    wanted = list(project["dependencies"])
    own = f"{project['name']}["
    for name in (name for extra in extras for name in optional[extra]):
        # One extra may include another. The installer would look for our own name in the registry.
        wanted += requirements(name[len(own) : -1].split(",")) if name.startswith(own) else [name]
    return list(dict.fromkeys(wanted))


def install(python: Path, wanted: list[str], lock: int) -> None:
    def run(*command: str | Path) -> bool:
        # An installer that outlives us keeps the lock, so that no other build runs beside it.
        return subprocess.run(command, cwd=SOURCE, stdout=subprocess.DEVNULL, pass_fds=[lock]).returncode == 0

    # By its real path, since `python3` may come to mean another version.
    base = os.path.realpath(sys.executable)
    if not python.exists() and not run(base, "-I", "-m", "venv", "--without-pip", python.parent.parent):
        raise BuildError(f"{base} could not make an environment\n  Install its venv module.")
    packages = ["--quiet", "--constraint", "constraints.txt", *wanted]
    if uv := shutil.which("uv"):
        if run(uv, "pip", "install", "--python", python, "--compile-bytecode", *packages):
            return
        print("warning: uv failed, so trying pip", file=sys.stderr)
    if not run(python, "-I", "-m", "ensurepip"):
        raise BuildError(f"{base} has no pip to give\n  Install uv, or python3-venv on Debian and Ubuntu.")
    if not run(python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--compile", *packages):
        raise BuildError("the dependencies could not be installed\n  Check the network, then run this again.")


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]), sys.argv[2:])
    except BuildError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"error: {error}\n  Set XDG_CACHE_HOME to a folder that can be written.", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
