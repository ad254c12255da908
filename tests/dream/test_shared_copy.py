import pytest

from tests.helpers import snapshot, write

NOTE = "CANARY: retry must also cover a 503. It is in `src/gone.py`.\n"


def shared(repo):
    repo.mce("dream", "--output-mode", "project-root")
    files = snapshot(repo.root / ".code-dreaming")
    return b"".join(data for name, data in files.items() if name.endswith((".md", ".patch"))).decode()


@pytest.fixture
def shop(repo):
    repo.commit({"src/a.py": "x = 1\n", "src/gone.py": "y = 2\n", "CLAUDE.md": "- Retry only on a timeout\n"})
    repo.commit({"src/gone.py": None, ".serena/memories/team.md": "Invoices go out monthly.\n"})
    return repo


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": ".serena\n"},
        {".gitignore": "canary.md\n"},
        {".serena/.gitignore": "*\n"},
        {".git/info/exclude": "memories/\n"},
    ],
)
def test_an_ignored_note_is_left_out_and_a_tracked_one_is_not(shop, rules):
    write(shop.root, {".serena/memories/canary.md": NOTE})
    assert "CANARY" in shared(shop)
    write(shop.root, rules)
    text = shared(shop)
    assert "canary" not in text.lower() and "Invoices go out monthly" in text


def test_an_ignored_instruction_file_is_left_out(shop):
    shop.move("src/a.py", "lib/a.py")
    write(shop.root, {".gitignore": "AGENTS.md\n", "AGENTS.md": "CANARY lives in `src/a.py`.\n"})
    text = shared(shop)
    assert "CANARY" not in text and "AGENTS.md:" not in text


def test_a_copy_inside_an_ignored_store_still_lists_its_notes(shop):
    write(shop.root, {".gitignore": "notes/\n", "notes/canary.md": NOTE})
    shop.mce("dream", "--memory-dir", "notes")
    assert "CANARY" in (shop.root / "notes/semantic/dream-index.md").read_text()
