import pytest

from mce.checks.conflict import check
from mce.memory.document import Document, Store
from mce.project import open_project
from mce.text import semantic as library
from mce.workspace import Workspace


@pytest.fixture
def conflicts(semantic, tmp_path):
    library.fetch([library.QUICK, library.ENTAILMENT], print, pytest.fail)
    project = open_project(tmp_path)
    store = Store("given", project.root / "notes", "")

    def run(rule, *notes):
        documents = [Document(store.path / f"{n}.md", text, 0, store) for n, text in enumerate(notes)]
        rules = [Document(project.root / "CLAUDE.md", rule, 0)]
        return list(check(Workspace(project, project.db), documents, rules))

    return run


@pytest.mark.parametrize(
    "texts",
    [
        ("Sessions expire after an hour of inactivity.", "Sessions stay valid forever."),
        (
            "",
            "The nightly export is a full copy of the database.",
            "The nightly export is incremental and holds only changed rows.",
        ),
    ],
)
def test_a_contradiction_in_other_words_is_one_finding(conflicts, texts):
    assert len(conflicts(*texts)) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("Target Java 17.", "The Android module targets Java 11."),
        ("Unit tests run on every push.", "Load tests run once a week."),
        ("Sessions expire after an hour of inactivity.", "Sessions used to last a week."),
        ("", "The suite has 40 tests.", "The suite has 52 tests."),
        ("", "Caching helps.\n\n**Score**: 92%", "Retries help.\n\n**Score**: 94%"),
        ("", "Staging has 2 workers.", "Production has 6 workers."),
    ],
)
def test_two_subjects_are_no_conflict(conflicts, texts):
    assert not conflicts(*texts)
