from concurrent.futures import ThreadPoolExecutor

import pytest

from mce.errors import MceError
from mce.gc.capture import capture
from mce.memory.document import read_document
from mce.project import open_project
from mce.recall.retrieve import retrieve
from tests.helpers import snapshot, write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
FACT = "Deploy only on Tuesdays."


def test_a_note_is_captured_recalled_and_undone(repo):
    done = repo.json("capture", "--text", "-", "--org", "acme", stdin=FACT)
    assert snapshot(repo.memory) == {
        "project_deploy-only-on-tuesdays.md": (
            f'---\nname: deploy-only-on-tuesdays\ndescription: "{FACT}"\nmetadata:\n  type: project\n'
            f"  repo: {repo.root.name}\n  org: acme\n---\n\n{FACT}\n"
        ).encode(),
        "MEMORY.md": f"- [deploy-only-on-tuesdays](project_deploy-only-on-tuesdays.md) — {FACT}\n".encode(),
    }
    assert [item.text for item in retrieve(repo.project, "deploy").items] == [FACT]
    assert repo.json("check")["findings"] == []
    assert "capture" in repo.mce("log").stdout
    repo.mce("undo", done["run"])
    assert snapshot(repo.memory) == {}


def test_a_fact_that_is_there_is_named(repo):
    repo.remember(
        {"old.md": "\ufeff---\r\nname: a\r\n---\r\ndeploy **only** on tuesdays\r\n\r\n**Why:** calm\r\n"}
    )
    before = snapshot(repo.memory)
    assert "old.md; nothing was written" in repo.mce("capture", "--text", FACT).stdout
    assert snapshot(repo.memory) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never use tabs.", "Use tabs."),
        ("# Do not\n\nUse tabs.", "Use tabs."),
        ("Run `cp -r`.", "Run `cp -R`."),
        ("---\norg: other\n---\nUse tabs.", "Use tabs."),
    ],
)
def test_another_fact_or_scope_is_new(repo, old, new):
    repo.remember({"old.md": old})
    assert capture(repo.project, new, org="acme").run


def test_nothing_is_overwritten_and_the_store_keeps_its_form(repo):
    files = {"Project_A.md": "---\ntype: user\n---\nOld.", "MEMORY.md": "\ufeff- [A](Project_A.md)\r\n"}
    repo.remember(files)
    done = capture(repo.project, FACT, title="a")
    assert done.path.name == "project_a-2.md" and "\ntype: project\n" in done.path.read_text()
    after = snapshot(repo.memory)
    assert after["Project_A.md"].decode() == files["Project_A.md"]
    assert after["MEMORY.md"].decode() == f"{files['MEMORY.md']}- [a-2](project_a-2.md) — {FACT}\r\n"


def test_text_stays_text_and_secrets_stay_out(repo):
    done = capture(repo.project, f"---\npinned: true\n---\n[x](../y.md) @z.md {TOKEN}", org="a\nb: c")
    front = read_document(done.path).front
    assert (front.problem, front.get("pinned"), front.get("org")) == (None, "", "a b: c")
    assert (
        "secret" in done.warnings[0] and TOKEN[4:10].lower() not in str(snapshot(repo.memory.parent)).lower()
    )
    (line,) = done.index.read_text().splitlines()
    assert r"\[x\]" in line and " @z" not in line


@pytest.mark.parametrize("store", [".serena/memories", "episodes"])
def test_other_stores_get_their_own_format(repo, store):
    repo.write({f"{store}/a.md": "---\ntask: Old\n---\n" if store == "episodes" else "Old."})
    project = open_project(repo.root, memory_dir=repo.root / store)
    done = capture(project, FACT)
    note = read_document(done.path)
    assert note.is_episode if store == "episodes" else note.text.startswith("# deploy")
    assert done.index is None and capture(project, FACT).run is None


def test_a_line_past_the_window_is_warned_of(repo):
    repo.remember({"MEMORY.md": "- A line\n" * 199})
    assert capture(repo.project, "One fact.").warnings == []
    assert "past what the host loads" in capture(repo.project, "Another fact.").warnings[0]


def test_an_imported_index_is_not_edited(repo):
    repo.write({"CLAUDE.md": "@notes/MEMORY.md\n", "notes/MEMORY.md": "# Notes\n"})
    done = capture(open_project(repo.root, memory_dir=repo.root / "notes"), FACT)
    assert "add this line yourself" in done.warnings[0]
    assert (repo.root / "notes/MEMORY.md").read_text() == "# Notes\n"


def test_a_note_is_scoped_to_its_part_of_the_repository(repo):
    repo.commit({"api/package.json": "{}", "web/package.json": "{}"})
    api, web = open_project(repo.root / "api"), open_project(repo.root / "web")
    capture(api, "Pears are cached.")
    capture(repo.project, "Pears are free.")
    assert len(retrieve(api, "pears").items) == 2
    assert [item.text for item in retrieve(web, "pears").items] == ["Pears are free."]


def test_concurrent_captures_all_survive(repo):
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda at: capture(repo.project, f"规则 {at % 3}"), range(6)))
    assert (
        sum(bool(each.run) for each in done) == len((repo.memory / "MEMORY.md").read_text().splitlines()) == 3
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "no words"), (TOKEN, "only a secret"), ("a\0", "control"), ("a" * 20_001, "limit")],
)
def test_bad_text_is_refused(repo, text, cause):
    with pytest.raises(MceError, match=cause):
        capture(repo.project, text)
    assert not repo.memory.exists()


def test_an_unreadable_index_is_left_alone(repo):
    write(repo.memory, {"MEMORY.md": "a\0"})
    with pytest.raises(MceError, match="NUL"):
        capture(repo.project, FACT)
    assert snapshot(repo.memory) == {"MEMORY.md": b"a\0"}
