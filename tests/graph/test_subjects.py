from tests.helpers import snapshot

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_the_index_keeps_no_secret_of_a_commit_subject(repo):
    repo.commit({"src/old.py": "def old_report():\n    return 1\n", "Makefile": "report:\nkeep:\n"})
    repo.commit({"src/old.py": None, "src/keep.py": "x = 1\n", "Makefile": "keep:\n"})
    repo.git("commit", "--amend", "-m", f"Drop reports, rotate {TOKEN}")
    repo.remember({"a.md": "Reports come from `old_report()` in `src/old.py`. Run `make report`.\n"})
    assert "rotate [REDACTED]" in repo.mce("check", status=1).stdout
    assert not any(TOKEN.encode() in data for data in snapshot(repo.root / ".code-dreaming").values())
