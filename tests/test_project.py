import pytest

from mce.project import host_folder, memory_key, open_project
from tests.helpers import Repo, mce


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("/home/dev/my.app_v2 (x)", "-home-dev-my-app-v2--x-"),
        ("/home/dev/café-日本-😀", "-home-dev-caf-------"),
        ("/home/dev/nfd-cafe\u0301", "-home-dev-nfd-cafe-"),
        ("/home/dev/" + "y" * 190, "-home-dev-" + "y" * 190),
        ("/home/dev/" + "y" * 191, "-home-dev-" + "y" * 190 + "-kc2n4u"),
    ],
)
def test_keys_are_the_hosts(path, key):
    assert memory_key(path) == key


def test_subfolders_worktrees_and_links_share_the_main_key(repo, tmp_path):
    repo.commit({"pkg/api/a.py": ""})
    repo.git("worktree", "add", "-q", str(tmp_path / "wt"))
    (tmp_path / "link").symlink_to(repo.root)
    for folder in (repo.root / "pkg/api", tmp_path / "wt", tmp_path / "link"):
        assert open_project(folder).memory_root == repo.root


def test_a_submodule_and_a_bare_repository_have_their_own_keys(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"a": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "sub")
    assert open_project(repo.root / "sub").memory_root == repo.root / "sub"
    bare = tmp_path.resolve() / "bare.git"
    library.git("clone", "-q", "--bare", ".", str(bare))
    Repo(bare).git("worktree", "add", "-q", str(tmp_path / "bare-wt"))
    assert open_project(tmp_path / "bare-wt").memory_root == bare


def test_the_folder_name_variable_needs_a_config_folder(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "fixed")
    assert host_folder(repo.root).name != "fixed"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert host_folder(repo.root) == tmp_path.resolve() / "config/projects/fixed"


def test_subprojects_share_state_but_not_an_inbox(repo):
    repo.commit({"a/x": "", "b/x": ""})
    a, b = (open_project(repo.root / name) for name in "ab")
    assert a.state_dir == b.state_dir
    assert len({a.output_dir, b.output_dir, repo.project.output_dir}) == 3


def test_a_missing_project_is_refused(tmp_path):
    assert "does not exist" in mce("dream", "--repo-root", tmp_path / "none", status=2).stderr
