"""Versions of notes, and notes that another writer overwrote."""

import pytest

from mce.errors import MceError
from mce.gc.capture import capture
from mce.gc.forget import forget
from mce.gc.restore import restorable, restore
from mce.gc.session import changing
from mce.gc.undo import undo
from mce.gc.versions import keep, keep_note, read_version, thin, timestamp, versions_of
from mce.storage.state import open_state
from tests.gc.runs import NOTES, apply, exact, rot
from tests.gc.test_lost_notes import DEPLOY, STYLE, call, holders, lost

FACTS = [f"- Vendor {n} ships part {n * 7} from depot {n * 3}.\n" for n in range(1, 41)]
VENDORS = "".join(FACTS)
GUTTED = "- Vendor 41 is on trial.\n\n[The rest is unchanged]\n"


def texts(repo, name="vendors.md"):
    with open_state(repo.project.state_dir) as db:
        return [read_version(db, each).decode() for each in versions_of(db, repo.memory / name)]


@pytest.fixture
def seen(repo):
    repo.remember({"vendors.md": VENDORS})
    assert lost(repo.project) == []
    return repo


@pytest.mark.parametrize(
    "text", [GUTTED, "", "---\nname: vendors\n---\n", "".join(FACTS[:9]), (DEPLOY + STYLE) * 20]
)
def test_an_overwritten_note_is_reported_once_and_comes_back(seen, text):
    before = exact(seen.memory)
    seen.remember({"vendors.md": text})
    assert [copy.fate for copy in call(restorable, seen.project)] == ["overwritten"]
    assert lost(seen.project) == ["vendors.md"] and lost(seen.project) == []
    call(restore, seen.project, "vendors")
    assert exact(seen.memory) == before and not call(restorable, seen.project)
    undo(seen.project)
    assert (seen.memory / "vendors.md").read_text() == text and lost(seen.project) == []


@pytest.mark.parametrize(
    "notes",
    [
        {"vendors.md": "".join(FACTS[:30])},
        {"vendors.md": "\ufeff" + VENDORS.upper().replace("\n", "\r\n")},
        {"vendors.md": "".join(f"| depot {n * 3} | {n * 7} (part) | {n} (vendor) |\n" for n in range(1, 41))},
        {"vendors.md": FACTS[0], "a.md": "".join(FACTS[:20]), "z.md": "".join(FACTS[20:])},
    ],
)
def test_a_trim_a_rewording_or_a_split_is_no_loss(seen, notes):
    seen.remember(notes)
    assert lost(seen.project) == [] and texts(seen) == [notes["vendors.md"], VENDORS]


def test_an_index_comes_back_with_its_new_lines_even_after_a_run(repo):
    index = "".join(f"- [Part {n}](p{n}.md) — from depot {n * 3}\n" for n in range(9))
    repo.remember({"MEMORY.md": index, **{f"p{n}.md": f"Number {n}.\n" for n in range(9)}})
    lost(repo.project)
    repo.remember({"MEMORY.md": "- [First](p0.md)\n"})
    new = capture(repo.project, STYLE).path
    assert lost(repo.project, apply=True) == ["MEMORY.md"]
    call(restore, repo.project, "MEMORY.md")
    text = (repo.memory / "MEMORY.md").read_text()
    assert text.startswith(index) and new.name in text and len(text.splitlines()) == 10
    assert not call(restorable, repo.project)


def test_the_command_lists_compares_and_restores_any_version(seen):
    seen.remember({"vendors.md": VENDORS + "password = hunter2-Xk29fjQ81z\n"})
    new, old = seen.json("restore", "vendors", "--list")["versions"]
    assert (new["state"], new["lines"], old["state"]) == ("current", 41, "earlier")
    diff = seen.mce("restore", "vendors", "--version", old["id"], "--diff").stdout
    assert "-password" in diff and "hunter2" not in diff
    assert new["id"] in seen.mce("restore", "vendors", "--version", old["id"]).stderr
    assert (seen.memory / "vendors.md").read_text() == VENDORS and len(texts(seen)) == 2
    assert "has no version" in seen.mce("restore", "vendors", "--version", "", status=2).stderr
    assert "exactly one" in seen.mce("restore", "--list", status=2).stderr


def test_neither_a_folders_name_nor_a_pinned_note_is_replaced(seen):
    before = exact(seen.remember({"vendors.md": "---\npinned: true\n---\nFew.\n"}))
    for name, cause in ((str(seen.memory), "exists"), ("vendors", "pinned")):
        with pytest.raises(MceError, match=cause):
            call(restore, seen.project, name)
    assert exact(seen.memory) == before


def test_after_an_undo_a_note_comes_back_as_it_last_stood(repo):
    before = exact(rot(repo, {"pay.md": NOTES["pay.md"]}).memory)
    apply(repo)
    undo(repo.project)
    repo.remember({"pay.md": None})
    call(restore, repo.project, "pay")
    assert exact(repo.memory) == before


def test_one_note_is_kept_without_the_lock(repo):
    repo.commit({"memory-bank/a.md": STYLE, "README.md": STYLE})
    note = repo.remember({"vendors.md": VENDORS}) / "vendors.md"
    with changing(repo.project):
        assert keep_note(repo.project, note) == keep_note(repo.project, note) is not None
        for other in (repo.root / "memory-bank/a.md", repo.root / "README.md", repo.memory / "none.md"):
            assert keep_note(repo.project, other) is None
    note.write_text(GUTTED)
    assert lost(repo.project) == ["vendors.md"]


def test_forget_purges_every_version_and_its_line_in_those_of_the_index(repo):
    for number in range(3):
        index = f"- [Deploy](deploy.md) — zanzibar {number}\n- [Style](style.md)\n"
        repo.remember({"MEMORY.md": index, "deploy.md": f"{DEPLOY}Try {number}.\n", "style.md": STYLE})
        lost(repo.project)
    repo.remember({"MEMORY.md": "- [Style](style.md)\n", "deploy.md": None})
    assert not call(forget, repo.project, "deploy").left
    assert holders(repo, b"zanzibar") == [] and texts(repo, "MEMORY.md") == ["- [Style](style.md)\n"]


def test_versions_follow_a_rename_once_the_old_name_expires(seen):
    seen.remember({"vendors.md": None, "suppliers.md": VENDORS + STYLE})
    lost(seen.project)
    with changing(seen.project) as db, db:
        db.execute("UPDATE versions SET since = '2001-01-01' WHERE since != ''")
    assert lost(seen.project) == []
    assert texts(seen, "suppliers.md") == [VENDORS + STYLE, VENDORS] and texts(seen) == []


def test_versions_thin_with_the_time_since_they_were_replaced(repo):
    month, day = "2001-01", timestamp(30)[:10]
    times = [f"{month}-01", f"{month}-02", f"{month}-03", f"{month}-04", f"{day}T01", f"{day}T02"]
    with changing(repo.project) as db, db:
        for number, now in enumerate([*times, timestamp(), timestamp()]):
            keep(db, repo.memory / "vendors.md", repo.memory, str(number).encode(), None, None, now)
        db.execute("UPDATE versions SET compared = 1, overwritten = (id = 3)")
        thin(db)
    assert texts(repo) == ["7", "6", "5", "3", "2", "0"]


def test_a_list_of_few_words_can_be_overwritten(repo):
    repo.remember({"hosts.md": "".join(f"- host{n}\n" for n in range(12))})
    assert lost(repo.project) == []
    repo.remember({"hosts.md": "- host1\n"})
    assert lost(repo.project) == ["hosts.md"]


def test_a_note_that_an_undo_brought_back_can_be_lost(repo):
    repo.remember({"deploy.md": DEPLOY, "deploy_copy.md": DEPLOY})
    repo.mce("dream", "--apply")
    assert not (repo.memory / "deploy_copy.md").exists()
    undo(repo.project)
    for note in repo.memory.glob("*.md"):
        note.unlink()
    assert lost(repo.project) == ["deploy.md", "deploy_copy.md"]
