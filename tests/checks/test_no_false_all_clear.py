"""What must not hide a finding, and what must not make one."""

import os
import shutil

import pytest

from mce import git
from mce.evidence.branches import Branches
from tests.checks.staleness import context_of
from tests.helpers import Repo, mce, write

PAY = "def charge_card(card):\n    return card\n"
RULES = "Cards are charged in `src/pay.py`.\n\nCall `charge_card()`.\n\nRun `make deploy`.\n"
ALL = ["charge_card()", "make deploy", "src/pay.py"]


def found(repo, *options, status=1):
    return sorted(each["ref"] for each in repo.json("check", *options, status=status)["findings"])


@pytest.fixture
def shop(repo):
    files = {"src/pay.py": PAY, "src/app.py": "x = 1\n", "Makefile": "deploy:\n\ttrue\ntest:\n\ttrue\n"}
    repo.commit({**files, "CLAUDE.md": RULES})
    return repo


def drop(shop):
    return shop.commit({"src/pay.py": None, "Makefile": "test:\n\ttrue\n"})


def on_branch(repo, name, *changes):
    repo.git("switch", "-qc", name)
    for files in changes:
        repo.commit(files)
    repo.git("switch", "-q", "main")


def test_older_branches_and_worktrees_hide_no_removal(shop, tmp_path):
    edits = {"src/pay.py": PAY.replace("(card)", "(card, tip)"), "src/use.py": "charge_card(1)\n"}
    on_branch(shop, "older", edits, {"Makefile": "deploy: test\n"})
    shop.git("worktree", "add", "-q", "--detach", str(tmp_path / "second"))
    drop(shop)
    assert found(shop) == ALL
    shop.git("clone", "-q", ".", str(tmp_path / "ci"))
    assert found(Repo(tmp_path / "ci"), "--diff", "HEAD~1") == ALL


@pytest.mark.parametrize(
    ("changes", "is_back"),
    [
        ([{"src/pay.py": PAY}], True),
        ([{"src/pay.py": PAY}, {"src/pay.py": None}], False),
        ([{"src/use.py": "charge_card(1)\n"}], False),
    ],
)
def test_a_later_branch_excuses_only_what_it_brings_back(shop, changes, is_back):
    drop(shop)
    on_branch(shop, "later", *changes)
    assert ("charge_card()" not in found(shop)) == is_back
    assert Branches(context_of(shop.project)).brings_back("src/pay.py") == is_back


def test_a_branch_that_brought_it_back_before_the_last_removal_is_no_excuse(shop):
    drop(shop)
    on_branch(shop, "squashed", {"src/pay.py": PAY})
    shop.commit({"src/pay.py": PAY}, "Bring it back (#2)")
    drop(shop)
    assert "charge_card()" in found(shop)
    assert not Branches(context_of(shop.project)).brings_back("src/pay.py")


def test_saved_output_keeps_no_symbol_alive(shop):
    saved = {"symbols": shop.mce("query", "symbols", "src/pay.py").stdout}
    saved["symbols.json"] = shop.mce("query", "symbols", "src/pay.py", "--json").stdout
    drop(shop)
    for form in ("text", "json", "sarif", "github"):
        output = shop.mce("check", "--format", form, status=1).stdout
        saved |= {f"{form}.out": output, f"{form}.js": output}
        saved[f"{form}.ci"] = "".join(f"12:00:00Z {line}\r\n" for line in output.splitlines())
    with open(shop.json("dream")["report"], encoding="utf-8") as report:
        saved["report.html"] = report.read()
    saved["changes"] = shop.git("show", "--format=")
    shop.write(saved)
    assert found(shop) == ALL
    shop.commit()
    assert found(shop) == ALL


def test_code_that_quotes_our_output_is_still_code(shop):
    drop(shop)
    shop.commit({"src/new.py": f'SAMPLE = "a.md:1: stale-path x"\n{PAY}'})
    assert "charge_card()" not in found(shop)


def test_the_users_git_settings_change_nothing(shop, home, monkeypatch):
    on_branch(shop, "side", {"a.txt": "a"})
    shop.git("merge", "-q", "--no-ff", "--no-commit", "side")
    drop(shop)
    write(home, {"attributes": "* binary\n"})
    for setting in (
        "blame.ignoreRevsFile=.git-blame-ignore-revs",
        f"core.attributesFile={home / 'attributes'}",
        "core.bigFileThreshold=1",
        "diff.external=false",
        "diff.orderFile=missing",
        "grep.patternType=perl",
        "log.diffMerges=combined",
    ):
        shop.git("config", "--global", *setting.split("="))
    for name in ("LITERAL", "GLOB", "NOGLOB", "ICASE"):
        monkeypatch.setenv(f"GIT_{name}_PATHSPECS", "1")
    monkeypatch.setenv("GIT_TRACE", "/dev/stdout")
    assert found(shop) == ALL
    assert b"author Test" in git.run(shop.root, "blame", "--porcelain", "CLAUDE.md")


@pytest.mark.parametrize("failing", ["--raw", "--first-parent", "cat-file", "blame", "--merges"])
def test_a_failure_of_git_is_not_remembered(shop, tmp_path, monkeypatch, failing):
    body = "(items):\n    total = sum(item.price for item in items)\n    return round(total, 2)\n"
    shop.commit({"src/cart.py": f"def old_total{body}", "CLAUDE.md": f"{RULES}\nUse `old_total()`.\n"})
    on_branch(shop, "feat/tips", {"a.txt": "a"})
    shop.git("merge", "-q", "--no-ff", "feat/tips")
    shop.commit({"src/cart.py": f"def new_total{body}", "AGENTS.md": "Branch feat/tips is in progress.\n"})
    drop(shop)
    right = shop.json("check", status=1)
    shutil.rmtree(shop.root / ".code-dreaming")
    fail = f'case " $* " in *" {failing} "*) echo "fatal: out of memory" >&2; exit 128;; esac'
    write(tmp_path, {"bin/git": f'#!/bin/sh\n{fail}\nexec {shutil.which("git")} "$@"\n'})
    (tmp_path / "bin/git").chmod(0o755)
    with monkeypatch.context() as broken:
        broken.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
        assert "out of memory" in shop.mce("check", status=1).stderr
    assert shop.json("check", status=1) == right


def test_code_in_a_submodule_that_is_not_checked_out_may_exist(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"pay.py": f"{PAY}MAX_TRIES = 3\n"})
    rules = "Call `charge_card()`.\n\n`MAX_TRIES` is 3.\n\nSee `libs/pay/pay.py` and `src/old.py`.\n"
    repo.commit({"src/pay.py": PAY, "src/old.py": "", "src/app.py": "MAX_TRIES = 5\n", "CLAUDE.md": rules})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "libs/pay")
    repo.commit({"src/pay.py": None, "src/old.py": None})
    repo.git("clone", "-q", ".", str(tmp_path / "ci"))
    assert found(repo) == found(Repo(tmp_path / "ci")) == ["src/old.py"]
    assert not repo.mce("check", status=1).stderr
    assert "libs/pay is not checked out" in Repo(tmp_path / "ci").mce("check", status=1).stderr


def test_code_outside_a_sparse_checkout_may_exist(shop):
    drop(shop)
    rules = RULES.replace("src/pay.py", "billing/pay.py")
    shop.commit({"billing/pay.py": PAY, "billing/Makefile": "deploy:\n\ttrue\n", "CLAUDE.md": rules})
    assert found(shop, status=0) == []
    shop.git("sparse-checkout", "set", "src")
    assert found(shop, status=0) == []
    assert "is not checked out" in shop.mce("check").stderr


@pytest.mark.parametrize("above", [False, True])
def test_a_home_folder_is_indexed_only_when_asked(home, above):
    root = home.parent if above else home
    write(home, {"work/pay.py": PAY})
    write(root, {"CLAUDE.md": "Be brief.\n"})
    assert "was not indexed" in mce("dream", cwd=root).stderr
    mce("check", cwd=root)
    assert "charge_card" not in mce("query", "search", "charge", cwd=root).stdout
    assert not (root / ".code-dreaming").exists()
    mce("index", cwd=root)
    write(home, {"work/more.py": "def charge_again(): ...\n"})
    assert "charge_again" in mce("query", "search", "charge", cwd=root).stdout
