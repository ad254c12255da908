"""Trials of the skill with a real model: set one up, and score it afterwards.

    python benchmarks/audit.py start TRIAL GIT_DIR COMMIT
    python benchmarks/audit.py score TRIAL FILE [WRONG_LINE | FIRST-LAST ...]

`start` checks the commit out as the only branch of TRIAL/project, installs the skill in a scratch home, and
writes TRIAL/run. Give a fresh model the skill and a user's words, have it run each command as `TRIAL/run
COMMAND`, and let it apply what it proposes. `run` logs all that the model reads.

`score` says which of the lines that maintainers later corrected were changed, and how much was read.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
RUN = """#!/bin/sh
export HOME={home} CLAUDE_CONFIG_DIR={home}/.claude CODEX_HOME={home}/.codex XDG_CACHE_HOME={cache}
export CLAUDE_SKILL_DIR={home}/.claude/skills/code-dreaming
cd {project} && printf '%s\\n' "$*" >> ../commands.log && sh -c "$*" 2>&1 | tee -a ../read.log
"""


def git(project: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", project, *args], capture_output=True, text=True).stdout


def start(trial: Path, git_dir: str, commit: str) -> None:
    project, home = trial / "project", trial / "home"
    for folder in (project, home / ".claude"):
        folder.mkdir(parents=True)
    git(project, "init", "-q", "-b", "main")
    (project / ".git/objects/info/alternates").write_text(f"{Path(git_dir).resolve()}/objects\n")
    git(project, "update-ref", "refs/heads/main", git(Path(git_dir), "rev-parse", commit).strip())
    git(project, "reset", "-q")
    git(project, "checkout-index", "-a", "-u")  # It goes on past a large file that a mirror lacks.
    places = {"home": home, "project": project, "cache": Path.home() / ".cache"}
    (trial / "run").write_text(RUN.format(**{key: shlex.quote(str(path)) for key, path in places.items()}))
    (trial / "run").chmod(0o755)
    subprocess.run([trial / "run", shlex.quote(str(SOURCE / "bin/install-skill.sh"))], capture_output=True)
    for log in ("read.log", "commands.log"):
        (trial / log).write_text("")


def score(trial: Path, file: str, *wrong: str) -> None:
    project, changed = trial / "project", set()
    for first, size in re.findall(r"^@@ -(\d+)(?:,(\d+))?", git(project, "diff", "-U0", "--", file), re.M):
        changed.update(range(int(first), int(first) + max(int(size or 1), 1)))
    spans = [[int(number) for number in each.split("-")] for each in wrong]
    missed = [span for span in spans if changed.isdisjoint(range(span[0], span[-1] + 1))]
    size, read = (
        len(git(project, "show", f"HEAD:{file}")),
        len((trial / "read.log").read_text(errors="replace")),
    )
    print(
        f"repaired {len(spans) - len(missed)} of {len(spans)}; missed {missed}; {len(changed)} lines changed"
    )
    print(f"read {read} characters for {size}: {read / size:.1f} each")


if __name__ == "__main__":
    {"start": start, "score": score}[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
