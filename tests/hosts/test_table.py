import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers import SOURCE, write

WINDSURF = """
from pathlib import Path

from mce.hosts.host import Host

HOST = Host(
    "Windsurf",
    home=lambda: Path.home() / ".codeium",
    file_names=("SURF.md",),
    at_root=(".surfrules", ".surf/rules/**/*.md"),
    in_home=("global_rules.md",),
)
"""


def python(source, *words, cwd):
    environment = {**os.environ, "PYTHONPATH": str(source)}
    command = [sys.executable, "-P", *words]
    return subprocess.run(command, cwd=cwd, env=environment, input="", capture_output=True, text=True)


def test_a_new_host_is_one_file_and_one_row(repo, home, tmp_path):
    files = [".surf/rules/api/style.md", ".surfrules", "SURF.md", "src/SURF.md"]
    repo.commit({"src/old.py": "x = 1\n", **dict.fromkeys(files, "The entry point is `src/old.py`.\n")})
    repo.commit({"src/old.py": None})
    write(home, {".codeium/global_rules.md": "Be brief.\n"})
    assert repo.json("check")["findings"] == []

    copy = tmp_path / "source"
    for folder in ("mce", "assets"):
        shutil.copytree(SOURCE / folder, copy / folder)
    table = (copy / "mce/hosts/__init__.py").read_text()
    table = table.replace('    "cursor",\n', '    "cursor",\n    "surf",\n')
    write(copy, {"mce/hosts/surf.py": WINDSURF, "mce/hosts/__init__.py": table})

    findings = json.loads(python(copy, "-m", "mce", "check", "--json", cwd=repo.root).stdout)["findings"]
    assert sorted((each["file"], each["kind"]) for each in findings) == [(f, "stale-path") for f in files]
    status = python(copy, "-m", "mce", "status", cwd=repo.root).stdout
    assert "read by Windsurf" in status and "global_rules.md" in status


@pytest.mark.parametrize("event", ["stop", "session-start"])
def test_a_hook_loads_no_transcript_reader(repo, event):
    repo.remember({"a.md": "a"})
    traced = python(SOURCE, "-v", "-m", "mce", "hook", event, cwd=repo.root).stderr
    loaded = re.findall(r"^import '([\w.]+)'", traced, re.M)
    assert "mce.hosts.codex" in loaded
    assert not {"mce.hosts.transcripts", "mce.git", "subprocess"} & set(loaded)


@pytest.mark.parametrize("written", ["@/", "@/.", "@~", "@~/", "@..", "@../", "@/usr"])
def test_a_folder_is_no_import(repo, written):
    repo.commit({"CLAUDE.md": f"Import with the alias {written} everywhere.\n"})
    done = python(SOURCE, "-m", "mce", "check", cwd=repo.root)
    assert done.returncode == 0
    assert "leaves the project" not in done.stdout + done.stderr
