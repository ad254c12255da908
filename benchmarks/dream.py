"""Time `mce dream` and `mce check` on a copy of a repository that has notes of its own.

Usage: python benchmarks/dream.py REPOSITORY SOURCE_FILE NOTE

The two files, given from the top of the repository, are changed and committed between two runs.
Times are processor seconds of the whole process and the git commands that it starts.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(repository: str, *changed: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        root = shutil.copytree(repository, Path(home, Path(repository).resolve().name), symlinks=True)
        shutil.rmtree(root / ".code-dreaming", ignore_errors=True)
        env = {key: value for key, value in os.environ.items() if not key.startswith("MCE_")}
        env |= {"HOME": home, "CLAUDE_CONFIG_DIR": f"{home}/.claude", "CODEX_HOME": f"{home}/.codex"}
        env["MCE_SEMANTIC"] = "0"

        def run(label: str, *words: str) -> None:
            start = spent()
            done = subprocess.run(
                [sys.executable, "-m", "mce", *words], cwd=root, env=env, capture_output=True
            )
            if done.returncode > 1 or (done.returncode and words[0] != "check"):
                sys.exit(done.stderr.decode())
            print(f"{label:32}{spent() - start:6.2f} s", flush=True)

        run("index", "index")
        run("first dream", "dream")
        run("nothing changed", "dream")
        run("check", "check")
        for name in changed:
            with open(root / name, "ab") as file:
                file.write(b"\n")
        author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
        subprocess.run(
            ["git", *author, "commit", "-qm", "Change", "--", *changed], cwd=root, env=env, check=True
        )
        run("after a commit", "dream")
        run("--apply", "dream", "--apply")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
