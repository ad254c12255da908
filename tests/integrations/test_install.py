import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from mce.errors import MceError
from mce.hosts.host import record_path
from mce.integrations import install as installer
from mce.integrations.install import install, places, uninstall
from tests.helpers import SOURCE, mce, snapshot, write
from tests.lent_environment import lending_path

AWKWARD = 'it\'s a "$dir" at 100%'


@pytest.fixture
def release(monkeypatch):
    """A small skill, whose files a test can change to make a newer one."""
    files = {"SKILL.md": b"one\n", "bin/mce": b"#!/bin/sh\n", "old/gone.py": b"old\n"}
    monkeypatch.setattr(installer, "skill_files", lambda: dict(files))
    return files


@pytest.fixture
def place():
    return places("claude", None)[0]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", lending_path(tmp_path / "tools"))

    def run(*command, status=0, **options):
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def copy(place):
    return install([place], link=False)[0]


def test_a_copy_works_after_the_clone_is_deleted_and_uninstalls_itself(run, tmp_path, home, repo):
    clone = tmp_path / "a clone"
    for name in ("assets", "bin", "mce", "prompts", "scripts", "skills"):
        shutil.copytree(SOURCE / name, clone / name, symlinks=True)
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(SOURCE / name, clone)
    run(clone / "bin/install-skill.sh", "--target", "both", "--mode", "copy", "--extras", "semantic")
    assert "onnxruntime" in (tmp_path / "tools/uv.log").read_text()
    shutil.rmtree(clone)
    skill = home / ".codex/skills/code-dreaming"
    repo.commit({"a.py": "x = 1\n"})
    assert run(skill / "scripts/dream_agent_report.py", cwd=repo.root).endswith(".report.md\n")
    write(skill, {"references/clear.md": "mine"})
    assert "already up to date" in run(skill / "bin/mce", "install", "--target", "codex")
    assert "kept references/clear.md" in run(skill / "bin/mce", "uninstall")
    assert snapshot(skill) == {"references/clear.md": b"mine"}
    assert [path.name for path in (home / ".claude").iterdir()] == ["projects"]


def test_a_wheel_installs_the_same_skill_with_no_clone(run, tmp_path, home, repo):
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path / "dist", cwd=SOURCE)
    shutil.unpack_archive(next((tmp_path / "dist").glob("*.tar.gz")), tmp_path / "source")
    (source,) = (tmp_path / "source").iterdir()
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist", cwd=source)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    command = [sys.executable, "-m", "mce", "install"]
    assert "needs a clone" in run(*command, "--mode", "symlink", cwd=tmp_path / "site", status=2)
    run(*command, cwd=tmp_path / "site")
    shutil.rmtree(tmp_path / "site")
    skill = home / ".claude/skills/code-dreaming"
    moved = {name.replace("mce/prompts/", "prompts/") for name in snapshot(skill)}
    assert moved == set(installer.skill_files())
    assert "Report:" in run(skill / "bin/mce", "dream", cwd=repo.root)


def test_the_printed_lines_run_from_awkward_folders(run, tmp_path, monkeypatch, repo):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path / AWKWARD / name))
    printed = mce("install", "--target", "both", "--mode", "symlink", "--no-build").stdout
    blocks = [part.partition("\n}}")[0] for part in printed.split('{"hooks": {\n')[1:]]
    for name, block in zip(("CLAUDE_CONFIG_DIR", "CODEX_HOME"), blocks, strict=True):
        assert sorted(path.name for path in (tmp_path / AWKWARD / name).iterdir()) == ["skills"]
        skill = tmp_path / AWKWARD / name / "skills/code-dreaming"
        for event, word in (("Stop", "stop"), ("SessionStart", "session-start")):
            command = json.loads(f"{{{block}}}")[event][0]["hooks"][0]["command"]
            assert run("sh", "-c", f"printf '%s|' {command}") == f"{skill}/bin/mce|hook|{word}|"
            assert run("sh", "-c", command, input=json.dumps({"cwd": str(repo.root)})) == ""
    cron = printed.splitlines()[-1].split(maxsplit=5)[5]
    assert "%" not in cron.replace(r"\%", "")
    words = run("sh", "-c", "printf '%s|' " + cron.replace(r"\%", "%")).split("|")
    claude = tmp_path / AWKWARD / "CLAUDE_CONFIG_DIR"
    assert words[0] == f"CLAUDE_CONFIG_DIR={claude}"
    assert words[2:4] == [f"{claude}/skills/code-dreaming/bin/dream-nightly.sh", "--all"]


def test_a_projects_copy_is_not_taken_for_its_code(repo, home):
    repo.commit({"a.py": "def total(): ...\n"})
    done = json.loads(
        repo.mce("install", "--scope", "project", "--target", "both", "--no-build", "--json").stdout
    )
    assert [each["folder"] for each in done["skills"]] == [
        str(repo.root / host / "skills/code-dreaming") for host in (".claude", ".agents")
    ]
    assert done["cron"].endswith(f"--repo-root {repo.root}") and not any(home.iterdir())
    repo.mce("index")
    assert repo.json("query", "overview")["symbols"] == 1
    mce("uninstall", "--repo-root", repo.root)
    assert sorted(path.name for path in repo.root.iterdir()) == [".code-dreaming", ".git", "a.py"]


def test_an_upgrade_replaces_our_files_and_keeps_the_users(release, place):
    assert [copy(place).action, copy(place).action] == ["installed", "unchanged"]
    assert os.access(place.folder / "bin/mce", os.X_OK)
    theirs = {"SKILL.md": b"edited\n", "mine.md": b"added\n", "new.md": b"theirs first\n"}
    write(place.folder, theirs)
    del release["old/gone.py"]
    release |= {"SKILL.md": b"two\n", "bin/mce": b"#!/bin/sh\n:\n", "new.md": b"ours\n"}
    outcome = copy(place)
    assert (outcome.action, sorted(outcome.kept)) == ("updated", ["SKILL.md", "new.md"])
    assert snapshot(place.folder) == theirs | {"bin/mce": release["bin/mce"]}
    with pytest.raises(MceError, match="added or edited"):
        install([place], link=True)
    assert uninstall(place).kept == sorted(theirs)
    assert snapshot(place.folder) == theirs
    copy(place)
    assert snapshot(place.folder) == theirs | {"bin/mce": release["bin/mce"]}


def test_an_upgrade_that_was_cut_off_is_finished_by_the_next(release, place, monkeypatch):
    copy(place)
    release |= {"SKILL.md": b"two\n", "bin/mce": b"two\n"}
    real = installer.write_atomically

    def fill_the_disk(path, data, mode):
        if path.name == "SKILL.md":
            raise OSError("full")
        real(path, data, mode=mode)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(installer, "write_atomically", fill_the_disk)
        copy(place)
    release |= {"SKILL.md": b"three\n", "bin/mce": b"three\n"}
    assert copy(place).kept == [] and snapshot(place.folder) == release


def test_modes_can_be_switched_and_the_clone_is_never_written(release, place, home, tmp_path, monkeypatch):
    clone = write(tmp_path / "clone", {"SKILL.md": "the clone's"})
    monkeypatch.setattr(installer, "link_target", lambda: clone)
    actions = [install([place], link=link)[0].action for link in (True, True, False, True)]
    assert actions == ["installed", "unchanged", "updated", "updated"] and place.folder.resolve() == clone
    assert snapshot(clone) == {"SKILL.md": b"the clone's"}
    shutil.rmtree(clone)
    assert [uninstall(place).action, uninstall(place).action] == ["removed", "absent"]
    assert not any(home.iterdir())


@pytest.mark.parametrize("kind", ["folder", "link", "file", "replaced"])
@pytest.mark.parametrize("link", [False, True])
def test_someone_elses_skill_is_left_alone(release, home, kind, link):
    claude, codex = places("both", None)
    if kind == "replaced":
        copy(codex)
        shutil.rmtree(codex.folder)
    codex.folder.parent.mkdir(parents=True, exist_ok=True)
    if kind == "link":
        codex.folder.symlink_to(write(home / "theirs", {"SKILL.md": "theirs"}))
    else:
        write(
            codex.folder.parent, {"code-dreaming" if kind == "file" else "code-dreaming/SKILL.md": "theirs"}
        )
    before = snapshot(home)
    with pytest.raises(MceError, match="did not make it"):
        install([claude, codex], link=link)
    assert uninstall(codex).action == "foreign"
    assert snapshot(home) == before and codex.folder.exists() and not claude.folder.exists()


def test_a_link_inside_the_copy_is_not_followed(release, place, home):
    copy(place)
    (place.folder / "bin").rename(home / "elsewhere")
    (place.folder / "bin").symlink_to(home / "elsewhere")
    release["bin/mce"] = b"two\n"
    assert copy(place).kept == ["bin/mce"] and uninstall(place).kept == ["bin"]
    assert snapshot(home / "elsewhere") == {"mce": b"#!/bin/sh\n"}


@pytest.mark.parametrize("text", ["{", "[]", '{"files": {"../other": []}}', '{"files": 1}', '{"parents": 9}'])
def test_a_damaged_record_removes_nothing(release, place, text):
    copy(place)
    record_path(place.folder).write_text(text)
    with pytest.raises(MceError, match="damaged"):
        uninstall(place)
    assert snapshot(place.folder) == release


def test_an_unknown_extra_is_refused_before_anything_is_written(home):
    assert "no extra called 'nope'" in mce("install", "--extras", "semantic,nope", status=2).stderr
    assert not any(home.iterdir())


def test_a_folder_that_the_user_added_stays_even_if_empty(release, place):
    copy(place)
    (place.folder / "drafts").mkdir()
    assert uninstall(place).kept == ["drafts"]
    assert [path.name for path in place.folder.iterdir()] == ["drafts"]
