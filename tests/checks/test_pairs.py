import json
import shlex
import subprocess
from pathlib import Path

import pytest

from mce.checks.run import find_conflicts
from mce.checks.shortlist import shortlist
from mce.memory.document import Document, Store
from mce.memory.load import Memory
from mce.project import open_project
from mce.workspace import Workspace
from tests.helpers import mce

CASES = [
    line.split(" | ")
    for path in sorted((Path(__file__).parent.parent / "fixtures" / "pairs").glob("*.txt"))
    for line in path.read_text().splitlines()
    if not line.startswith("#")
]
VACUUM = "Vacuum the events table after each bulk import, or the planner picks a sequential scan."
CENTS = "- Money is stored as integer cents.\n"
RETRY, WIDER = "- Retry only on a timeout.", "Retry must also cover a 503."
FLOATS = "Prices are floats with two decimals in the money column."


@pytest.fixture
def scene(tmp_path):
    project = open_project(tmp_path)
    store = Store("given", project.root / "notes", "")

    def make(rules="", **notes):
        documents = [Document(store.path / f"{name}.md", text, 0, store) for name, text in notes.items()]
        held = [Document(project.root / "CLAUDE.md", rules, 0)]
        return Workspace(project, project.db), Memory([store], documents, held)

    return make


def kinds(scene):
    return [finding.kind for finding in find_conflicts(*scene)]


def case(scene, first, second):
    return scene(a=first[6:], b=second) if first.startswith("note: ") else scene(f"- {first}", b=second)


@pytest.mark.parametrize(("first", "second"), [each[1:] for each in CASES if each[0] == "no"])
def test_a_look_alike_is_no_conflict(scene, first, second):
    assert kinds(case(scene, first, second)) == []


def test_most_conflicts_reach_a_reader_by_their_words_alone(scene):
    scenes = [case(scene, first, second) for label, first, second in CASES if label != "no"]
    shown = [bool(kinds(each) or shortlist(*each)) for each in scenes]
    assert sum(shown) >= 0.85 * len(scenes)


@pytest.mark.parametrize(
    ("rule", "note"),
    [
        (
            "`zap run pack` packs (NOT `zap pack`, the native one)",
            "**Pack**: `zap run pack` (NOT `zap pack`)",
        ),
        ("`2026-01-04`: Wrote the export. Added 12 new tests.", "Billing is done.\n\n- 31 new tests"),
    ],
)
def test_a_repeated_rule_or_another_tally_is_no_finding(scene, rule, note):
    assert kinds(scene(f"- {rule}", a=note)) == []


def rule_pairs(scene, files):
    workspace, _ = scene()
    rules = [Document(workspace.project.root / name, text, 0) for name, text in files.items()]
    return shortlist(workspace, Memory([], [], rules))


@pytest.mark.parametrize("other", ["AGENTS.md", "web/CLAUDE.md", ".claude/rules/style.md"])
def test_rules_of_two_files_are_paired(scene, other):
    pairs = rule_pairs(
        scene,
        {
            "CLAUDE.md": "Uploads are limited to 10 MB.\n\nIndent with tabs.\n\nSign every tag.\n",
            other: "Uploads are limited to 25 MB.\n\nIndent with spaces.\n\n**Always** sign every tag.\n",
        },
    )
    assert [pair.difference for pair in pairs] == [
        "25 against 10",
        "only the first has: spaces; only the second has: tabs",
    ]


def test_rules_of_one_file_are_paired_but_not_those_of_separate_folders(scene):
    ten, twenty = "Uploads are limited to 10 MB.\n", "Uploads are limited to 20 MB.\n"
    assert len(rule_pairs(scene, {"CLAUDE.md": f"{ten}\n# Later\n\n{twenty}"})) == 1
    assert rule_pairs(scene, {"web/CLAUDE.md": ten, "mobile/CLAUDE.md": twenty}) == []


def test_many_alike_notes_do_not_crowd_out_a_rule(scene):
    notes = {f"n{n}": f"{VACUUM} Run {n}." for n in range(40)}
    (best,) = shortlist(*scene(CENTS, floats=FLOATS, **notes), limit=1)
    assert best.a.quote == FLOATS


def test_a_fact_in_an_index_meets_the_rules_but_a_pointer_does_not(scene):
    index = "- [Money](money.md): never store money as cents\n- Always store money as floats.\n"
    assert [pair.a.line for pair in shortlist(*scene(CENTS, MEMORY=index))] == [2]


@pytest.mark.parametrize(
    ("other", "found"),
    [
        (VACUUM.replace("each", "every").replace("Vacuum", "Always vacuum"), ["near-duplicate"]),
        (VACUUM.replace("events", "orders"), []),
        (VACUUM.replace("after", "before"), []),
        (VACUUM.replace("the events", "the staging events"), []),
        (VACUUM.replace("each", "each 2"), []),
    ],
)
def test_a_near_duplicate_differs_in_no_fact(scene, other, found):
    assert kinds(scene(a=VACUUM, b=other)) == found


def test_a_long_note_copied_under_another_heading(scene):
    body = "".join(f"- Check the valve{n} gauge{n} daily.\n" for n in range(20))
    copy = f"# Rounds\n\n{body}- [more](more.md)\n"
    assert kinds(scene(a=f"# Skill 4\n\n{body}", b=copy)) == ["near-duplicate"]
    assert kinds(scene(a=f"# Staging\n\n{body}", b=copy)) == []
    assert kinds(scene(a=f"# Skill 4\n\n{body}\n```\nup\n```\n", b=f"{copy}\n```\ndown\n```\n")) == []


def test_a_pairs_id_survives_other_edits_and_a_judged_pair_gives_way(scene):
    notes = {"a": FLOATS, "b": VACUUM, "c": "The planner scans sequentially unless events is vacuumed."}
    first, second = shortlist(*scene(CENTS, **notes))
    moved = shortlist(*scene(f"# Rules\n\n{CENTS}", **notes))
    assert {pair.id for pair in moved} == {first.id, second.id}
    assert [pair.id for pair in shortlist(*scene(CENTS, **notes), judged={first.id}, limit=1)] == [second.id]


def test_a_raised_or_ignored_conflict_is_not_asked_again(scene):
    for note in WIDER, f"{WIDER} <!-- mce-ignore conflict -->":
        workspace, memory = scene(RETRY, a=note)
        assert shortlist(workspace, memory, findings=find_conflicts(workspace, memory)) == []


def test_a_note_that_restates_a_rule_is_not_listed(scene):
    assert shortlist(*scene(CENTS, a="Money is always stored as integer cents.")) == []


def test_a_dream_patches_no_note_and_its_shared_copy_quotes_none(repo, tmp_path):
    repo.commit({"CLAUDE.md": CENTS})
    repo.remember(
        {"a.md": "Backups are kept for 7 days.\n", "b.md": "Backups are kept for 30 days.\n", "c.md": FLOATS}
    )
    result = json.loads(mce("dream", "--json", "--out-dir", tmp_path / "out", cwd=repo.root).stdout)
    assert [f for f in result["findings"] if f["kind"] == "conflict"] == result["patches"] == []
    pair, backups = result["shortlist"]
    assert (pair["a"]["quote"], pair["b"]["file"]) == (FLOATS, "CLAUDE.md")
    assert (backups["kind"], backups["difference"]) == ("conflict", "30 against 7")
    assert pair["id"] in Path(result["report"]).read_text()
    shared = "".join(path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert "leaves out 2 pairs" in shared and "two decimals" not in shared


def test_the_conflicts_with_rules_are_the_same_when_notes_are_not_compared(scene):
    notes = {"a": WIDER, "b": VACUUM, "c": f"Always {VACUUM.lower()}"}
    everything = find_conflicts(*scene(RETRY, **notes))
    assert [finding.other.path.name for finding in everything] == ["CLAUDE.md", "b.md"]
    assert find_conflicts(*scene(RETRY, **notes), only_rules=True) == everything[:1]


def test_a_verdict_on_two_rules_becomes_a_patch(repo):
    repo.commit(
        {"CLAUDE.md": "- Indent with tabs.\n- Be brief.\n", "AGENTS.md": "- Indent with spaces.\n- Test.\n"}
    )
    (pair,) = repo.json("dream")["shortlist"]
    verdict = {"id": pair["id"], "verdict": "supersede", "keep": "CLAUDE.md"}
    repo.mce("review", "add", "-", stdin=json.dumps({"verdicts": [verdict]}))
    (patch,) = repo.json("review", "mark", pair["id"], "approved")["patches"]
    subprocess.run(shlex.split(patch["command"]), check=True)
    assert (repo.root / "AGENTS.md").read_text() == "- Indent with tabs.\n- Test.\n"
    assert repo.json("dream")["shortlist"] == []
