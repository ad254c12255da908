import pytest

from mce.checks.finding import Finding
from mce.dream.lint.run import check
from mce.dream.remarks import fold
from tests.helpers import Repo


def test_remarks_are_only_counted(shop):
    error, remark = (
        Finding(kind, shop.root / "AGENTS.md", 1, "x", "Wrong") for kind in ("stale-path", "drifted")
    )
    listed, rest = fold([error, remark], "mce check")
    assert listed == [error] and rest.startswith("Not listed: 1 remark")


@pytest.mark.parametrize("cited", ["src/first.py", "first_name()"])
def test_a_chain_of_renames_that_ends_on_a_branch_leaves_memory_alone(shop, cited):
    def rename(old, new):
        body = f"def {new}_name(path):\n    text = open(path).read()\n    return dict(text.split())\n"
        if cited.endswith(".py"):
            shop.commit({f"src/{old}.py": None, f"src/{new}.py": "print('the same file')\n"})
        else:
            shop.commit({"src/read.py": body})

    shop.commit({"src/zero.py": "pass\n"})
    rename("zero", "first")
    shop.remember({"note.md": f"Reading is in `{cited}`.\n"})
    rename("first", "second")
    shop.git("checkout", "-q", "-b", "topic")
    shop.commit({"other.txt": "x\n"})
    (finding,) = (each for each in check(shop.project).findings if each.ref == cited)
    assert "second" in finding.fix.summary
    rename("second", "third")
    fixes = [each.fix for each in check(shop.project).findings if each.ref == cited and each.fix]
    assert not any("third" in edit.text for fix in fixes for edit in fix.edits)


def test_a_test_in_a_file_is_reported_once(shop):
    shop.commit({"tests/test_a.py": "def test_one(): pass\ndef test_two(): pass\n"})
    shop.commit({"CLAUDE.md": "Run `tests/test_a.py::test_two`.\n"})
    shop.commit({"tests/test_a.py": "def test_one(): pass\n"})
    assert [finding.kind for finding in check(shop.project).findings] == ["stale-symbol"]


def test_a_shallow_clone_names_functions_and_commands_and_no_foreign_path(shop, tmp_path):
    rules = "Call `load_prices()` and `compute_total()`. Upstream has `daemon/build/x1.py`.\n"
    shop.commit({"Makefile": "all:\n", "CLAUDE.md": rules, "docs/a.md": "Run `make all`, `make lint`.\n"})
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "shallow")
    clone = Repo(tmp_path / "shallow")
    (warning,) = check(clone.project, [clone.root / "CLAUDE.md", clone.root / "docs/a.md"]).warnings
    assert "1 function: `load_prices()`" in warning and "1 command: `make lint`" in warning
    assert "daemon" not in warning


def test_a_main_branch_of_any_name_protects_memory(shop):
    shop.git("branch", "-m", "stable")
    shop.remember({"note.md": "Tax is `src/tax.py`.\n"})
    shop.git("checkout", "-q", "-b", "topic")
    shop.commit({"src/tax.py": None})
    assert shop.json("dream")["changes"] == []
    shop.git("checkout", "-q", "stable")
    shop.git("merge", "-q", "topic")
    assert len(shop.json("dream")["changes"]) == 1
