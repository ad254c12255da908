"""The real Claude Code and Codex, against a scripted model, with no network and a throwaway home.

TEST_CLIENTS is the folder that the clients were installed into with npm, and TEST_CLIENT_HARNESS the one
that holds `isolate.sh`. In a run, the folder `clients.home` is /home/dev, and `clients.repo` is ~/shop.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import SOURCE, Repo, write
from tests.lent_environment import lend_environment

CODEX_CONFIG = """\
check_for_update_on_startup = false
model_provider = "mock"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:8765/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[projects."/home/dev/shop"]
trust_level = "trusted"
"""
CLAUDE_CONFIG = {
    "hasCompletedOnboarding": True,
    "theme": "dark",
    "customApiKeyResponses": {"approved": ["dummy-key"], "rejected": []},
    "projects": {"/home/dev/shop": {"hasTrustDialogAccepted": True}},
}


class Clients:
    def __init__(self, clients, harness, home):
        self.isolate = [harness / "isolate.sh", clients, home]
        self.home = write(
            home, {".codex/config.toml": CODEX_CONFIG, ".claude.json": json.dumps(CLAUDE_CONFIG)}
        )
        self.repo = Repo.create(home / "shop")
        self.memory = home / ".claude/projects/-home-dev-shop/memory"
        self.state = self.memory.with_name("mce")
        lend_environment(home / ".cache")

    def script(self, steps):
        """What the model does: {phrase: [{"text": ...} or {"tool": NAME, "input": ...}, ...]}."""
        write(self.home, {"script.json": json.dumps(steps)})

    def run(self, script, *args, status=0, timeout=180):
        """Run a bash script in ~/shop and return its output. $SOURCE is this clone; `args` are $1 and on."""
        start = "set -e; export SOURCE=$1 MCE_SEMANTIC=0; shift; cd ~/shop\n"
        done = subprocess.run(
            [*self.isolate, "bash", "-c", start + script, "bash", SOURCE, *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def requests(self):
        """The body of each request that the model got."""
        lines = (self.home / "requests.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line)["body"] for line in lines]


@pytest.fixture
def clients(tmp_path):
    found = [os.environ.get(name) for name in ("TEST_CLIENTS", "TEST_CLIENT_HARNESS")]
    if not all(folder and Path(folder).is_dir() for folder in found):
        pytest.skip("the real clients are missing: set TEST_CLIENTS and TEST_CLIENT_HARNESS")
    return Clients(*(Path(folder).resolve() for folder in found), tmp_path.resolve() / "run")
