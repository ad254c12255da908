"""A cloned repository's files and settings make us run nothing, and read or write nothing outside it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from mce.errors import MceError
from mce.review.destinations import Files, add_rule
from tests.helpers import SOURCE, Repo, snapshot, write

# Runs the commands in one process, and prints every file and folder that it opened.
WATCHED = """
import json, os, sys
from mce.cli import main
opened = set()
def watch(event, args):
    if event in ("open", "os.scandir", "os.listdir", "sqlite3.connect") and not isinstance(args[0], int):
        opened.add(os.path.realpath(os.fsdecode(args[0] or ".").removeprefix("file://")))
sys.addaudithook(watch)
for command in json.loads(sys.argv[1]):
    sys.argv[1:] = command.split()
    try:
        main()
    except SystemExit:
        pass
print(json.dumps(list(opened)))
"""
COMMANDS = (
    *("status", "check", "check --diff HEAD~1", "index", "query search total", "retrieve --query cart"),
    *("dream --apply", "dream --output-mode project-root", "dream --agent bot", "log", "pending status"),
    *("artifact export", "artifact import"),
)
OWN_FILES = """code-index.db code-index.db-wal code-index.db-seen code-index.db-mce-lock code-index.db.zst
    .gitignore DREAMS.md POINTER.suggested.md semantic/dream-index.md inbox/fixes.patch inbox/conflict-1.md"""
FILES = """AGENTS.md docs/more.md src/CLAUDE.md src/linked.py package.json Makefile tsconfig.json go.mod
    Cargo.toml .claude/settings.json .claude/settings.local.json .codex/config.toml .claude/rules/r.md
    .claude/agents/z.md memory-bank/MEMORY.md episodes/e.md agent-state/bot/log/l.md"""
LINKS = {
    "files": ("f.md", [*FILES.split(), *(f".code-dreaming/{name}" for name in OWN_FILES.split())]),
    "settings": ("f.md", [".code-dreaming/config.toml"]),
    "folders": ("d", [".code-dreaming", ".claude", ".codex", "memory-bank", "episodes", "agent-state"]),
    "inner folders": (
        "d",
        [".code-dreaming/inbox", ".code-dreaming/semantic", ".claude/rules", ".claude/agent-memory"],
    ),
}
PROGRAMS = """filter.a.clean filter.a.smudge filter.b=c.process diff.a.textconv diff.a.command diff.external
    core.fsmonitor core.pager gpg.program"""


@pytest.fixture
def outside(tmp_path):
    names = "f.md d/f.md d/settings.json d/code-index.db d/rules/r.md d/agents/z.md d/agent-memory/x/m.md"
    return write(tmp_path.resolve() / "outside", dict.fromkeys(names.split(), "MARKER `src/old.py`\n"))


@pytest.fixture
def shop(repo, outside):
    rules = f"@../outside/f.md @{outside}/f.md @docs/more.md\n\n`src/old.py`, `npm run lint`, `make all`\n"
    repo.commit(
        {"src/old.py": "def total():\n    pass\n", "CLAUDE.md": rules, "agents/bot.md": "Be brief.\n"}
    )
    repo.move("src/old.py", "src/new.py")
    repo.remember({"cart.md": "The cart is in `src/old.py`, with `total()` and `never_there()`.\n"})
    return repo


def run_all(repo, outside, commands=COMMANDS):
    before = snapshot(outside)
    done = subprocess.run(
        [sys.executable, "-P", "-c", WATCHED, json.dumps(commands)],
        cwd=repo.root,
        env={**os.environ, "PYTHONPATH": str(SOURCE), "MCE_DEBUG": "1", "TMPDIR": str(outside.parent)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    *lines, opened = done.stdout.splitlines()
    assert any(path.startswith(str(repo.root)) for path in json.loads(opened))
    assert [path for path in json.loads(opened) if path.startswith(str(outside))] == []
    assert snapshot(outside) == before
    return "\n".join(lines) + done.stderr


@pytest.mark.parametrize("case", LINKS)
def test_no_link_is_followed_out(shop, outside, case):
    target, names = LINKS[case]
    shop.commit({"src/linked.py": "def was_here():\n    pass\n"})
    shop.commit({"src/linked.py": None})
    for name in names:
        (shop.root / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.root / name).symlink_to(outside / target)
    shop.git("add", "-f", ".")
    shop.commit()
    shop.remember({"linked.md": "The cart calls `was_here()`.\n"})
    assert "MARKER" not in run_all(shop, outside)


def test_nothing_is_installed_through_a_link(shop, outside):
    (shop.root / ".claude").symlink_to(outside)
    output = run_all(shop, outside, ["status", "install --repo-root .", "uninstall --repo-root ."])
    assert output.count("leads outside") == 2


def test_no_program_is_run(shop, outside, tmp_path):
    attributes = {".gitattributes": "* filter=a diff=a\n*.md filter=b=c\n"}
    library = Repo.create(tmp_path / "library")
    library.commit(attributes | {"a.txt": "a\n"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "library")
    modules = {f"{name}.py": f"open('{outside}/{name}', 'w')" for name in ("yaml", "click", "sitecustomize")}
    shop.commit(attributes | modules)
    for each in (shop, Repo(shop.root / "library")):
        for key in PROGRAMS.split():
            each.git("config", key, f"touch {outside}/{key}; cat")
    shop.git("config", "filter.a.required", "true")
    hook = write(shop.root, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {outside}/hook\n"})
    (hook / ".git/hooks/post-index-change").chmod(0o755)
    shop.write({"src/new.py": "def total():\n    PASS\n", "library/a.txt": "b\n"})
    output = run_all(shop, outside)
    assert "moved to `src/new.py`" in output and "error:" not in output
    before, env = snapshot(outside), {**os.environ, "PYTHONPATH": str(SOURCE)}
    subprocess.run([sys.executable, "-m", "mce", "dream"], cwd=shop.root, env=env, check=True)
    assert snapshot(outside) == before


def test_a_committed_folder_is_no_git_folder(shop, outside):
    """With settings of its own, it would tell git that nothing in it is checked in."""
    config = "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n"
    files = {"HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": "", "config": config}
    files["settings.local.json"] = json.dumps({"autoMemoryDirectory": str(outside / "d")})
    shop.commit({f".claude/{name}": text for name, text in files.items()})
    assert "is checked in and leaves the project" in run_all(shop, outside, ["dream --apply"])


def test_a_rule_is_neither_sought_nor_put_behind_a_link(shop, outside):
    write(outside, {"rules.md": "- Use tabs.\n"})
    (shop.root / "AGENTS.md").symlink_to(outside / "rules.md")
    with pytest.raises(MceError, match="outside the project"):
        add_rule(Files(shop.root, shop.root), "Use tabs.", "project", "", set())


def test_a_committed_index_is_neither_believed_nor_changed(shop, outside, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit({"planted.py": "def total_planted():\n    pass\n"})
    other.mce("index")
    shop.project.db.parent.mkdir()
    shutil.copy(other.project.db, shop.project.db)
    shop.commit()
    output = run_all(shop, outside, ["query search total", "dream"])
    assert "src/new.py:1" in output and "planted" not in output
    assert shop.project.db.read_bytes() == other.project.db.read_bytes()


def test_names_stay_text(shop, outside):
    escape = "\x1b]0;title\x07\x1b[2J"
    note = f"The cart is in `src/old.py` {escape} and `-p/x.py`. Branch `--output=y` is in progress.\n"
    files = {"--output=x.py": "", "-p/x.py": "", f"a{escape}.py": "def total_a():\n    pass\n"}
    shop.commit(files | {f"memory-bank/{escape}.md": note, ":(top)x/CLAUDE.md": "`src/old.py`\n"}, escape)
    shop.git("update-ref", "refs/heads/--output=y", "HEAD~1")
    shop.commit({"-p/x.py": None}, escape)
    output = run_all(shop, outside, [*COMMANDS, "undo", "query changes 2000-01-01"])
    assert "`-p/x.py` was deleted" in output and "\x1b" not in output and "error:" not in output
    assert not (shop.root / "y").exists() and not (shop.root / "x.py").exists()
