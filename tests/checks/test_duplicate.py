from pathlib import Path

import pytest
import yaml

from mce.checks.duplicate.sameness import groups_of_equals
from mce.memory.document import Document
from tests.helpers import snapshot


def note(body, name="n", description="About the queue"):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def equal(a, b):
    return bool(list(groups_of_equals([Document(Path("a.md"), a, 0), Document(Path("b.md"), b, 0)])))


def front(path):
    return yaml.safe_load(path.read_text(encoding="utf-8-sig").split("---")[1])


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Drain the queue **first**.", "drain  the queue\nfirst", True),
        ("- Run `make all` daily", "Run make all daily.", True),
        ("Caf\u00e9 opens the queue", "Cafe\u0301 opens the queue", True),
        ("Keep the queue size > 5", "Keep the queue size < 5", False),
        ("The queue waits 1.5 s", "The queue waits 15 s", False),
        ("The queue offset is -1", "The queue offset is 1", False),
        ("Copy it with `cp -r` here", "Copy it with `cp -R` here", False),
        ("Ignore all `*.log` files", "Ignore all `.log` files", False),
        ("~~Drain the queue~~ now", "Drain the queue now", False),
        ("- [ ] drain the queue", "- [x] drain the queue", False),
        ("Read [the guide](a.html) first", "Read [the guide](b.html) first", False),
        ("```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```", False),
        ("", "", False),
    ],
)
def test_equal_text(a, b, same):
    assert equal(note(a), note(b)) is same


@pytest.mark.parametrize(
    ("body", "a", "b", "same"),
    [
        (
            "Flush the queue before a deploy.",
            ("flush", "Deploy order"),
            ("lost-jobs", "Why jobs vanished"),
            True,
        ),
        ("The database listens on 5432.", ("a", "Staging database"), ("b", "Production database"), False),
        ("The service listens on 8080.", ("a", "Billing service port"), ("b", "Search service port"), False),
        ("Yes, always.", ("tabs", "Indent with tabs"), ("squash", "Squash before merging"), False),
        ("**Why:** the user asked twice.", ("tabs", "Indent with tabs"), ("squash", "Squash merges"), False),
        ("Confirmed by the team in March.", ("tabs", "Indent with tabs"), ("squash", "Squash merges"), False),
    ],
)
def test_the_body_must_state_the_fact(body, a, b, same):
    assert equal(note(body, *a), note(body, *b)) is same


def test_the_survivor_gains_the_title_and_the_links(repo):
    body = "Flush the queue before a deploy."
    copy = note(body, "lost-jobs", "Why jobs vanished #4")
    repo.remember(
        {
            "MEMORY.md": "- [Flush](a.md)\n- [Jobs](the%20copy.md#top) — hint\n- [Other](other.md)\n",
            "a.md": "\ufeff" + note(body, "flush", "Deploy order").replace("\n", "\r\n"),
            "the copy.md": copy,
            "other.md": "See [[lost-jobs|this]].",
        }
    )
    repo.mce("dream", "--apply")
    merged = [{"file": "the copy.md", "name": "lost-jobs", "description": "Why jobs vanished #4"}]
    after = snapshot(repo.memory)
    assert front(repo.memory / "a.md")["merged_from"] == merged
    assert after["a.md"].startswith(b"\xef\xbb\xbf") and b"\n" not in after["a.md"].replace(b"\r\n", b"")
    assert (
        after["MEMORY.md"] == b"- [Flush](a.md)\n- [Jobs](a.md#top) \xe2\x80\x94 hint\n- [Other](other.md)\n"
    )
    assert after["other.md"] == b"See [[a|this]]."
    assert "the copy.md" not in after
    assert copy.encode() in snapshot(repo.project.state_dir / "archive").values()


@pytest.mark.parametrize("files", ["\n  - a.py", "\n- a.py", " [a.py]", " []", ""])
def test_episodes_merge_their_files_and_bodies(repo, files):
    repo.commit({"a.py": "", "b.py": ""})
    repo.remember(
        {
            "1.md": f"---\ntask: Fix retry\ndate: 2026-01-01\ndecisions: [One, Two]\n"
            f"files_touched:{files}\n---\nA\n",
            "2.md": "---\ntask: fix  RETRY\ndate: 2026-02-02\ndecisions:\n- two.\n- one\n"
            "files_touched: [a.py, b.py]\n---\nOnly the copy says this.\n",
        }
    )
    repo.mce("dream", "--apply")
    assert list(snapshot(repo.memory)) == ["1.md"]
    merged = front(repo.memory / "1.md")
    assert (merged["files_touched"], merged["merged_from"]) == (
        ["a.py", "b.py"],
        [{"file": "2.md", "date": "2026-02-02"}],
    )
    assert "Only the copy says this." in (repo.memory / "1.md").read_text()


def test_later_merges_extend_the_record(repo):
    for name in ("a", "bb", "ccc"):
        repo.remember({f"{name}.md": "Flush the queue before a deploy."})
        repo.mce("dream", "--apply")
    assert front(repo.memory / "a.md")["merged_from"] == [{"file": "bb.md"}, {"file": "ccc.md"}]


def test_notes_are_not_merged_across_stores_nor_when_pinned(repo):
    text = "Flush the queue before a deploy."
    repo.remember({"a.md": text, "b.md": text})
    repo.write({".serena/memories/a.md": text, ".code-dreaming/config.toml": "Pinned = 'b.md'"})
    result = repo.json("dream", "--apply")
    assert ([f["kind"] for f in result["findings"]], result["changes"]) == (["duplicate"], [])


def test_the_case_of_an_option_is_meaning():
    episode = "---\ntask: Tidy\ndecisions:\n  - Remove with git branch {}\nfiles_touched: []\n---\n"
    assert equal(episode.format("-d"), episode.format("-d."))
    assert not equal(episode.format("-d"), episode.format("-D"))
    assert not equal(note("Remove with git branch -d"), note("Remove with git branch -D"))


def test_a_merge_keeps_other_code_and_no_secret_from_the_copys_name(repo):
    token = "ghp_" + "R7x2Kq9LmN4pZ8vT1bY6cW3dF5gH0jS2aE9u"
    episode = "---\ntask: Tidy\ndecisions:\n  - Copy first\nfiles_touched: []\n---\nRan `cp {}`.\n"
    repo.remember({"a.md": episode.format("-r"), f"{token}.md": episode.format("-R")})
    repo.mce("dream", "--apply")
    (kept,) = snapshot(repo.memory).values()
    assert b"cp -r" in kept and b"cp -R" in kept and token.encode() not in kept


def test_a_note_behind_a_symbolic_link_is_neither_archived_nor_an_orphan(repo):
    text = "Drain the queue before a deploy.\n"
    repo.remember({"MEMORY.md": "- [Queue](alias.md)\n- [Q](q.md)\n", "q.md": text, "queue.md": text})
    (repo.memory / "alias.md").symlink_to("queue.md")
    assert [f["kind"] for f in repo.json("dream", "--apply")["findings"]] == ["duplicate"]
    assert text in (repo.memory / "alias.md").read_text()


def test_a_stale_entry_gained_in_a_merge_is_reported(repo):
    repo.commit({"src/a.py": "a = 1\n", "src/b.py": "b = 1\n", "src/c.py": ""})
    repo.commit({"src/a.py": None, "src/b.py": None})
    episode = "---\ntask: Tidy\ndecisions:\n  - Copy first\nfiles_touched:\n  - src/{}.py\n---\n"
    repo.remember({"a.md": episode.format("a"), "b.md": episode.format("b")})
    assert {f["ref"] for f in repo.json("dream")["findings"]} == {"src/a.py", "src/b.py", "b.md"}


def test_a_merge_keeps_the_decisions_of_a_note_that_is_no_episode(repo):
    text = "---\nname: queue\n{}---\nDrain the queue before a deploy.\n"
    repo.remember({"a.md": text.format(""), "b.md": text.format("decisions:\n  - Wait a minute\n")})
    repo.mce("dream", "--apply")
    (kept,) = snapshot(repo.memory).values()
    assert b"Wait a minute" in kept


BRIEF = "Prefers short answers and no emojis in replies."


@pytest.mark.parametrize(
    "files",
    [
        {"east/a.md": BRIEF, "west/a.md": BRIEF},
        {"pr-101.md": note(BRIEF), "pr-202.md": note(BRIEF)},
        {"node18.md": BRIEF, "node20.md": BRIEF},
        {"alice_prefs.md": note(BRIEF), "bob_prefs.md": note(BRIEF)},
        {"user_alice.md": BRIEF, "user_bob.md": BRIEF},
        {
            "a.md": note(BRIEF, "n", "Short answers for Alice"),
            "b.md": note(BRIEF, "n", "Bob's taste in chat"),
        },
        {"a.md": f"---\nowner: alice\n---\n{BRIEF}", "b.md": f"---\nowner: bob\n---\n{BRIEF}"},
        {"a.md": BRIEF, "b.md": BRIEF, "MEMORY.md": "- [Alice](a.md)\n- [Bob](b.md)\n"},
        {
            "a.md": BRIEF,
            "b.md": BRIEF,
            "MEMORY.md": "- [Replies](a.md) - team 1\n- [Replies](b.md) - team 2\n",
        },
        {
            "a.md": BRIEF,
            "b.md": BRIEF,
            "MEMORY.md": "## Alice\n- [Replies](a.md)\n## Bob\n- [Replies](b.md)\n",
        },
    ],
)
def test_the_same_words_about_two_subjects_are_two_notes(repo, files):
    repo.remember(files)
    assert repo.json("dream")["findings"] == []


@pytest.mark.parametrize(
    "names", [("replies", "replies-2"), ("replies", "replies (copy)"), ("note1", "note2"), ("emojis", "tone")]
)
def test_copies_under_other_names_are_still_equal(names):
    assert list(groups_of_equals([Document(Path(f"{name}.md"), BRIEF, 0) for name in names]))


def test_a_shared_note_is_not_merged_with_one_that_git_ignores(repo):
    repo.commit({".gitignore": "a.md\n", ".serena/memories/a.md": BRIEF, ".serena/memories/b.md": BRIEF})
    assert repo.json("dream")["changes"] == []
