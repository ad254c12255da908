"""The GitHub Action's script on a shallow clone, and the pre-commit hooks' commands."""

import json
import os
import shlex
import subprocess

import pytest
import yaml

from tests.helpers import SOURCE, Repo
from tests.lent_environment import lend_environment

ACTION = yaml.safe_load((SOURCE / "action.yml").read_text())
(STEP,) = ACTION["runs"]["steps"]
ODD = "--odd $(touch ran) name.md"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    lend_environment(folder := tmp_path_factory.mktemp("cache"))
    return folder


@pytest.fixture
def pull(repo, tmp_path):
    """As actions/checkout leaves a pull request: its merge commit alone, and no branch."""
    rules = {"AGENTS.md": "See `src/old.py`.\n\nSee `src/cart.py`.\n", ODD: "See `src/old.py`.\n"}
    repo.commit({"src/old.py": "a = 1\n", "src/cart.py": "b = 2\n", **rules})
    repo.move("src/old.py", "src/new.py")
    repo.git("switch", "-qc", "topic")
    repo.move("src/cart.py", "src/basket.py")
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    repo.git("update-ref", "refs/pull/1/merge", "HEAD")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "topic")
    clone = Repo.create(tmp_path / "runner")
    clone.git("remote", "add", "origin", repo.root.as_uri())
    clone.git("fetch", "-q", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
    clone.git("switch", "-q", "--detach", "pull/1/merge")
    return clone


@pytest.fixture
def act(pull, cache):
    def run(status, **given):
        inputs = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"diff": ""} | given
        env = {key: inputs[text.split()[1].removeprefix("inputs.")] for key, text in STEP["env"].items()}
        env |= {"GITHUB_ACTION_PATH": str(SOURCE), "XDG_CACHE_HOME": str(cache)}
        words = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]]
        done = subprocess.run(words, cwd=pull.root, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout.splitlines()

    return run


def test_the_action_fetches_the_history_and_reports_what_the_pull_request_broke(act, pull):
    (line,) = act(1, diff="main", **{"sarif-file": "found.sarif"})
    assert line.startswith("::error file=AGENTS.md,line=3") and "src/basket.py" in line
    assert len(json.loads((pull.root / "found.sarif").read_text())["runs"][0]["results"]) == 1
    assert len(act(1)) == 2


def test_the_actions_inputs_stay_data(act, pull):
    assert "${{" not in STEP["run"]
    (line,) = act(1, files=f"\n{ODD}\r\n")
    assert ODD in line
    act(2, diff="$(touch ran)")
    assert not (pull.root / "ran").exists()


def test_the_action_says_when_it_cannot_fetch(act, pull, tmp_path):
    pull.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    assert "fetch-depth: 0" in act(2)[0]


def test_one_hook_sees_the_change_and_the_other_what_is_committed(repo):
    hooks = yaml.safe_load((SOURCE / ".pre-commit-hooks.yaml").read_text())
    change, everything = (shlex.split(hook["entry"])[1:] for hook in hooks)
    repo.write({"src/cart.py": "b = 2\n", "AGENTS.md": "See `src/cart.py`.\n"})
    repo.mce(*change)
    repo.commit()
    repo.git("mv", "src/cart.py", "src/basket.py")
    repo.mce(*change, status=1)
    repo.commit()
    repo.mce(*change)
    repo.mce(*everything, status=1)
