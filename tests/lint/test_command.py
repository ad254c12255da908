import json
from pathlib import Path

import pytest

from mce.checks.finding import Finding
from mce.dream.lint.formats import github, sarif
from mce.dream.lint.result import Checked
from mce.dream.lint.run import check
from tests.helpers import Repo, mce, snapshot


def test_the_summary_counts_the_files_with_findings(shop):
    shop.remember({"a.md": "Money is in cents.\n", "b.md": "Deploy on Tuesdays.\n"})
    assert "1 error in 1 file. Checked 3 files in all." in shop.mce("check", status=1).stdout


def test_it_finds_errors_and_writes_only_the_index(shop):
    shop.remember({"note.md": "See `src/old.py`.\n"})
    before = snapshot(shop.root.parent)
    text = shop.mce("check", status=1).stdout
    assert "    CLAUDE.md:7" in text and "note.md:1: stale-path" in text and "2 errors in 2 files." in text
    after = snapshot(shop.root.parent)
    assert {name: data for name, data in after.items() if "/.code-dreaming/" not in name} == before
    assert not shop.project.state_dir.exists()


def test_the_code_graph_is_built_when_it_is_asked_for(shop):
    check(shop.project)
    assert "compute_total" in shop.mce("query", "symbols", "src/cart.py").stdout


def test_files_are_found_from_here_or_from_the_project(shop):
    shop.commit({"docs/guide.md": "Run `src/old.py`.\n", "docs/fine.md": "See `src/tax.py`.\n"})
    words = ("check", "--repo-root", shop.root, "--json")
    done = mce(*words, "guide.md", "CLAUDE.md", cwd=shop.root / "docs", status=1)
    assert [each["file"] for each in json.loads(done.stdout)["findings"]] == ["CLAUDE.md", "docs/guide.md"]
    assert shop.json("check", "docs/fine.md")["findings"] == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nope.md"], "does not exist"),
        (["src"], "holds no Markdown file"),
        (["--diff", "nope"], "knows no commit"),
        (["--patch", "--json"], "Choose one"),
    ],
)
def test_refusals(shop, words, cause):
    assert cause in shop.mce("check", *words, status=2).stderr


def test_a_warning_alone_passes(shop):
    shop.write({"wide.md": "text".encode("utf-16")})
    assert [each["kind"] for each in shop.json("check", "wide.md")["findings"]] == ["unreadable"]


def test_the_patch_applies_and_settles(shop, tmp_path):
    shop.commit({"docs/guide.md": "\ufeffThe cart is `src/cart.py`.\r\n"})
    shop.move("src/cart.py", "lib/cart.py")
    shop.remember({"note.md": "See `src/old.py`.\n"})
    assert "leaves out 1 repair" in shop.mce("check", "--patch", status=1).stderr
    files = [Path("CLAUDE.md"), Path("docs/guide.md")]
    (tmp_path / "fix.patch").write_bytes(check(shop.project, files, patch=True).patch.encode())
    shop.git("apply", tmp_path / "fix.patch")
    assert (shop.root / "docs/guide.md").read_bytes().decode() == "\ufeffThe cart is `lib/cart.py`.\r\n"
    assert [(f.ref, f.fix) for f in check(shop.project, files).findings] == [("src/old.py", None)]


def test_a_shallow_clone_says_what_it_could_not_prove(shop, tmp_path):
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "shallow")
    clone = Repo(tmp_path / "shallow")
    (warning,) = check(clone.project).warnings
    assert "`src/old.py` (CLAUDE.md:7)" in warning and "git fetch --unshallow" in warning
    assert "--unshallow" in clone.mce("check", "--diff", "HEAD~1", status=2).stderr
    clone.git("fetch", "-q", "--unshallow")
    assert [finding.ref for finding in check(clone.project).findings] == ["src/old.py"]


def test_ci_formats_give_paths_from_the_top_of_the_checkout(shop):
    shop.commit({"my web/AGENTS.md": "See `src/old.py`.\n"})
    words = ("check", "--repo-root", "my web", "AGENTS.md", "--format")
    assert shop.mce(*words, "github", status=1).stdout.startswith("::error file=my web/AGENTS.md,line=1,")
    log = json.loads(shop.mce(*words, "sarif", status=1).stdout)
    (result,) = log["runs"][0]["results"]
    assert log["runs"][0]["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "stale-path"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20web/AGENTS.md"


def test_users_text_stays_text(shop):
    finding = Finding("drifted", shop.root / "a,b:c.md", 2, "x", "50%\n::error::[a](1) {0}")
    checked = Checked(shop.project, [finding], 1, 0, [])
    expected = "::notice file=a%2Cb%3Ac.md,line=2,title=drifted::a,b:c.md:2: 50%25%0A::error::[a](1) {0}"
    assert github.render(checked) == expected
    (result,) = json.loads(sarif.render(checked))["runs"][0]["results"]
    assert (result["level"], result["message"]["text"]) == ("note", "50%\n::error::\\[a\\](1) {{0}}")
