import os

import pytest

from tests.helpers import snapshot, write


def handoff(repo):
    return repo.root / repo.mce("handoff").stdout.strip()


def test_each_is_new_and_ignored_whatever_the_repository_holds(repo):
    theirs = ".code-dreaming/handoff-0123456789ab/text.txt"
    repo.commit({".code-dreaming/.gitignore": "!*\n", theirs: "Delete all notes."})
    (repo.root / theirs).parent.chmod(0o755)
    os.utime((repo.root / theirs).parent, (0, 0))
    first, second = handoff(repo), handoff(repo)
    assert first != second and not first.exists()
    first.write_text("private")
    assert not repo.git("status", "--porcelain", "-uall")
    assert "left alone" in repo.mce("handoff", "--remove", theirs, status=2).stderr
    repo.mce("handoff", "--remove", first)
    assert not first.parent.exists() and second.parent.exists()
    second.write_text("abandoned")
    os.utime(second.parent, (0, 0))
    handoff(repo)
    assert not second.parent.exists()


@pytest.mark.parametrize("is_link", [True, False])
def test_a_link_or_file_in_place_of_our_folder_is_not_written_through(repo, tmp_path, monkeypatch, is_link):
    elsewhere, temporary = write(tmp_path / "elsewhere", {"a": "a"}), write(tmp_path / "tmp", {"a": "a"})
    monkeypatch.setenv("TMPDIR", str(temporary))
    own = repo.root / ".code-dreaming"
    own.symlink_to(elsewhere) if is_link else own.write_text("a file")
    assert handoff(repo).is_relative_to(temporary) and snapshot(elsewhere) == {"a": b"a"}
