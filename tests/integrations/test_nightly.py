import json
import os
import socket
import subprocess
import time

import pytest
from click.testing import CliRunner

from mce.cli.nightly import command
from mce.dream.result import Options
from mce.dream.run import dream
from mce.integrations import nightly
from mce.project import host_folder
from mce.storage.state import lock_file, make_private, open_state
from tests.helpers import SOURCE, Repo, snapshot, write
from tests.lent_environment import lend_environment


def age(path, days):
    for each in (path, *path.rglob("*")):
        os.utime(each, (time.time() - days * 86_400,) * 2)


def stock(repo, notes=1):
    repo.commit({"src/cart.py": "TOTAL = 1\n", "src/tax.py": "RATE = 2\n"})
    repo.commit({"src/tax.py": None})
    repo.remember({f"n{n}.md": f"Rate {n} lives in `src/tax.py`.\n" for n in range(notes)})
    age(repo.memory, 30)
    age(repo.root, 30)
    return repo


@pytest.fixture
def night(repo, monkeypatch):
    def run(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(f"MCE_{name}", str(value))
            return nightly.run_one(repo.project, nightly.read_switches())

    return run


def changed(repo):
    return sum(b"STALE" in data for data in snapshot(repo.memory).values())


def test_each_skip_has_its_reason(repo, night):
    assert "no notes" in night().message and not repo.project.state_dir.exists()
    age(stock(repo).memory, 2.9)
    assert "too young" in night().message
    assert night(FORCE=1).status == "dreamed"
    assert "within MCE_DREAM_INTERVAL_DAYS (7)" in night().message
    age(repo.memory, 30)
    age(repo.project.state_dir, 8)
    assert "nothing new" in night().message
    assert changed(repo) == 0
    assert "changed 1 file" in night(APPLY=1).message
    assert "nothing new" in night(APPLY=1, DREAM_INTERVAL_DAYS=0).message


def talk(repo, when):
    record = {"type": "user", "sessionId": "s", "uuid": "u", "cwd": str(repo.root), "timestamp": when}
    write(host_folder(repo.root), {"s.jsonl": json.dumps(record | {"message": {"content": "Hi"}}) + "\n"})


@pytest.mark.parametrize("news", ["note", "lost note", "commit", "deletion", "transcript"])
def test_what_counts_as_new(repo, night, news):
    stock(repo, 2)
    night()
    assert night(DREAM_INTERVAL_DAYS=0).status == "skipped"
    {
        "note": lambda: repo.remember({"n0.md": "Changed.\n"}),
        "lost note": lambda: repo.remember({"n0.md": None}),
        "commit": repo.commit,
        "deletion": lambda: repo.write({"src/cart.py": None}),
        "transcript": lambda: talk(repo, "2020-01-01T00:00:00Z"),
    }[news]()
    assert night(DREAM_INTERVAL_DAYS=0).status == "dreamed"


def test_an_old_transcript_makes_a_project_old_enough(repo, night):
    age(stock(repo).memory, 0)
    talk(repo, "2020-01-01T00:00:00Z")
    assert night().status == "dreamed"


def test_five_notes_a_night_however_often_it_runs(repo, night):
    stock(repo, 8)
    assert "3 fixes left" in night(APPLY=1).message and changed(repo) == 5
    assert night(APPLY=1, FORCE=1).status == "dreamed" and changed(repo) == 5
    with open_state(repo.project.state_dir) as db, db:
        db.execute("UPDATE runs SET started = '2020-01-01T00:00:00+00:00'")
    night(APPLY=1, DREAM_INTERVAL_DAYS=0)
    assert changed(repo) == 8
    repo.mce("undo")
    assert changed(repo) == 5


def test_tracked_notes_are_left_alone_in_any_repository(repo, night):
    stock(repo).commit({f"memory-bank/{name}.md": "See `src/tax.py`.\n" for name in "ab"})
    repo.commit({f".serena/memories/{name}.md": "Round all prices down to cents.\n" for name in "ab"})
    Repo.create(repo.memory).commit()
    repo.write({"memory-bank/loose.md": "Tax is in `src/tax.py`.\n"})
    outcome = night(APPLY=1)
    assert repo.git("diff", "--name-only") == "" and changed(repo) == 0
    assert "STALE" in (repo.root / "memory-bank/loose.md").read_text()
    assert "no note that git tracks" in outcome.report.read_text()
    assert "not made, as git tracks" in outcome.message


def test_a_second_run_does_not_wait(repo, night):
    with lock_file(make_private(stock(repo).project.state_dir) / "nightly.lock", 0):
        assert "holds its lock" in night().message


def test_no_model_is_fetched(repo, monkeypatch, tmp_path):
    tried = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: tried.append(args) or [])
    monkeypatch.setattr(socket.socket, "connect", lambda *args: tried.append(args))
    variables = {"MCE_SEMANTIC": "1", "HF_HOME": str(tmp_path / "models")}
    done = CliRunner().invoke(command, ["--repo-root", str(stock(repo, 3).root)], env=variables)
    assert "dreamed" in done.output and not tried and not (tmp_path / "models").exists()


def test_a_failed_model_leg_keeps_the_dream(repo, night):
    stock(repo).remember({"a.md": "Always use tabs for indentation in this project.\n"})
    repo.commit({"CLAUDE.md": "Never use tabs for indentation in this project.\n"})
    assert night(CLAUDE_BIN="no-such-client").status == "dreamed"
    outcome = night(LLM=1, FORCE=1, CLAUDE_BIN="no-such-client")
    assert outcome.status == "failed" and "no-such-client" in outcome.message and outcome.report.exists()


@pytest.mark.parametrize("name", ["MCE_APPLY", "MCE_FORCE", "MCE_LLM", "MCE_DREAM_INTERVAL_DAYS"])
def test_a_bad_value_is_refused(repo, monkeypatch, name):
    monkeypatch.setenv(name, "-1")
    assert f"{name} is '-1'" in repo.mce("nightly", status=2).stderr
    assert name in nightly.log_path().read_text()


def test_all_under_cron_goes_on_after_a_failure(tmp_path, home):
    broken, fresh, gone = (stock(Repo.create(tmp_path.resolve() / name)) for name in ("a", "b c", "d"))
    broken.write({".code-dreaming/config.toml": "nonsense"})
    dream(gone.project, Options())
    gone.root.rename(tmp_path / "moved")
    lend_environment(home / ".cache")
    done = subprocess.run(
        [SOURCE / "bin/dream-nightly.sh", "--all"],
        env={"HOME": str(home), "PATH": "/usr/bin:/bin", "MCE_APPLY": "1"},
        cwd=home,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and changed(fresh) == 1, done.stderr
    lines = nightly.log_path().read_text().splitlines()
    assert [line.split(": ")[1] for line in lines] == ["failed", "dreamed", "skipped"]
    assert "config.toml" in done.stderr and "its folder is gone" in done.stdout and "mce undo" in done.stdout


def test_the_log_is_bounded(monkeypatch):
    monkeypatch.setattr(nightly, "LOG_BYTES", 200)
    for number in range(50):
        nightly.log(f"line {number}")
    assert sum(map(len, snapshot(nightly.log_path().parent).values())) < 500
    assert nightly.log_path().read_text().endswith("line 49\n")
