import json
import subprocess
import sys
from types import SimpleNamespace

from mce.checks import kinds
from mce.checks.finding import Finding
from mce.dream.lint.formats import sarif
from mce.dream.lint.run import check
from scripts import finding_kinds
from tests.helpers import SOURCE


def test_a_module_and_a_row_make_a_new_check(repo, monkeypatch):
    def find_shouting(workspace, documents):
        return [
            Finding("shouting", each.path, 1, "!!", "It shouts") for each in documents if "!!" in each.text
        ]

    monkeypatch.setitem(sys.modules, "mce.checks.shouting", SimpleNamespace(check=find_shouting))
    monkeypatch.setitem(
        kinds.KINDS, "shouting", kinds.Kind("error", "A line shouts", "shouting", "documents")
    )
    repo.commit({"CLAUDE.md": "Be brief!!\n", "AGENTS.md": "Be kind!! <!-- mce-ignore shouting -->\n"})
    checked = check(repo.project)
    assert [(each.kind, each.path.name) for each in checked.findings] == [("shouting", "CLAUDE.md")]
    assert checked.has_errors and checked.ignored == 1
    (rule,) = json.loads(sarif.render(checked))["runs"][0]["tool"]["driver"]["rules"]
    assert rule["shortDescription"] == {"text": "A line shouts"}
    schema = json.loads(finding_kinds.render())
    assert schema["$defs"]["finding"]["properties"]["kind"]["enum"] == list(kinds.KINDS)


def test_the_table_imports_no_check():
    code = "import sys, mce.checks.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=SOURCE, text=True).split()
    assert not {f"mce.checks.{kind.module}" for kind in kinds.KINDS.values()}.intersection(loaded)
