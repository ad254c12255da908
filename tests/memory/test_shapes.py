"""The shapes that real memory folders have."""

import shutil

import pytest

from mce.memory.document import read_document
from mce.memory.frontmatter import read_frontmatter
from tests.helpers import FIXTURES, snapshot

SHAPES = FIXTURES / "memory-shapes"


@pytest.mark.parametrize(
    ("file", "name", "description", "type"),
    [
        (
            "feedback_real_db.md",
            "Real database in tests",
            "Ledger tests run against SQLite, not a mock",
            "feedback",
        ),
        ("project_queue.md", "queue-design", "One worker drains the queue: order matters", "project"),
        ("project_retry_policy.md", "retry-policy", "Retry rule: three tries, then give up", "project"),
        ("project_export_issue.md", "export-issue", "Fix for issue #41 is waiting on review", "project"),
        ("windows_setup.md", "windows-setup", "Building on Windows", "reference"),
        ("project_old_importer.md", "old-importer", "The XML importer is gone on purpose", "project"),
        ("release-steps.md", "", "", ""),
    ],
)
def test_frontmatter(file, name, description, type):
    note = read_document(SHAPES / file)
    assert (note.name, note.description, note.type) == (name, description, type)


def test_rules_at_the_top_are_body():
    note = read_document(SHAPES / "release-steps.md")
    assert note.body == note.text


@pytest.mark.parametrize("text", ["\n\n---\nName: x\n---\nb", "\ufeff---\r\nNAME: x\r\n---\r\nb"])
def test_frontmatter_as_people_save_it(text):
    front = read_frontmatter(text)
    assert (front.get("name"), text[front.end :]) == ("x", "b")


def test_aliases_are_not_expanded_and_nesting_is_limited():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    assert len(read_frontmatter(f"---\n{bomb}---\n").fields) == 2
    assert "nest" in read_frontmatter(f"---\na: {'[' * 100_000}\n---\n").problem[1]


def test_the_whole_folder(repo):
    shutil.copytree(SHAPES, repo.memory)
    found = {(f["kind"], f["ref"]) for f in repo.json("dream")["findings"]}
    assert {each for each in found if each[0] in ("dangling-link", "orphan", "unreadable", "duplicate")} == {
        ("dangling-link", "project_cache_plan.md"),
        ("orphan", "feedback_real_db_copy.md"),
        ("orphan", "scratch.md"),
        ("unreadable", "project_retry_policy.md"),
    }
    stores = repo.json("status")["stores"]
    assert [(s["notes"], s["unresolved_wikilinks"]) for s in stores] == [
        (15, ["dead-letter-handling"]),
        (1, []),
    ]
    assert snapshot(repo.memory) == snapshot(SHAPES)


def test_the_index_is_edited_link_by_link(repo):
    shutil.copytree(SHAPES, repo.memory)
    repo.mce("dream", "--apply")
    expected = (SHAPES / "MEMORY.md").read_text().replace("[Cache plan](project_cache_plan.md)", "Cache plan")
    expected += "- [real-db-again](feedback_real_db_copy.md) — Ledger tests run against SQLite, not a mock\n"
    assert (repo.memory / "MEMORY.md").read_text() == expected


def test_one_bad_file_ends_nothing(repo):
    repo.remember({"latin.md": b"caf\xe9", "wide.md": "a".encode("utf-16-le"), "big.md": "x" * 3_000_000})
    messages = sorted(f["message"] for f in repo.json("dream", "--apply")["findings"])
    assert [word in text for word, text in zip(("NUL", "larger", "not UTF-8"), messages, strict=True)] == [
        True
    ] * 3
    assert (repo.memory / "latin.md").read_bytes() == b"caf\xe9"


def test_a_description_without_its_quotes_is_no_warning(repo):
    repo.remember({"a.md": "---\ndescription: Tax: round up\n---\nA.\n", "b.md": "---\ntags: [a\n---\nB.\n"})
    found = {f["ref"]: f["severity"] for f in repo.json("check")["findings"] if f["kind"] == "unreadable"}
    assert found == {"a.md": "info", "b.md": "warning"}
