"""The hosts run our hooks, and what SessionStart prints reaches the model."""

import json
import os
import time

import pytest

from tests.helpers import SOURCE, write

pytestmark = pytest.mark.real_client

HOOKS = json.dumps(
    {
        "hooks": {
            event: [{"hooks": [{"type": "command", "command": command}]}]
            for event, command in (
                ("SessionStart", f"'{SOURCE}/bin/mce' hook session-start"),
                ("Stop", f"'{SOURCE}/bin/dream-stop-hook.sh'"),
            )
        }
    }
)
# Codex runs a hook only once a person has trusted it in its terminal UI.
TRUST_IN_CODEX = """
wait_for() {
    for _ in $(seq 150); do tmux capture-pane -p | grep -qi "$1" && return; sleep 0.2; done
    tmux capture-pane -p; exit 1
}
tmux -u new-session -d -x 140 -y 45 codex
wait_for "trust all"
sleep 1
tmux send-keys Down; sleep 0.3; tmux send-keys Enter
for _ in $(seq 50); do grep -q trusted_hash ~/.codex/config.toml && break; sleep 0.2; done
grep -q trusted_hash ~/.codex/config.toml || { tmux capture-pane -p; exit 1; }
tmux kill-session
"""


@pytest.fixture
def dreamed(clients):
    """A stale note, found by a dream eight days ago."""
    clients.repo.commit({"src/cart.py": "TOTAL = 1\n", "src/tax_tables.py": "RATE = 2\n"})
    clients.repo.commit({"src/tax_tables.py": None})
    notes = {"MEMORY.md": "- [Tax](tax.md)\n", "tax.md": "Rates live in `src/tax_tables.py`.\n"}
    write(clients.memory, notes)
    clients.run('"$SOURCE/bin/mce" dream')
    os.utime(clients.state / "last-dream.json", (time.time() - 8 * 86_400,) * 2)
    return clients


def check_hooks_fired(clients):
    (request,) = [text for each in clients.requests() if "Say hello" in (text := json.dumps(each))]
    assert "`memory/tax.md`: `src/tax_tables.py` is gone" in request
    assert "is due. The user can run /code-dreaming" in request
    assert (clients.state / ".dream-pending").is_file()


def test_claude_code_with_settings(dreamed):
    write(dreamed.home, {".claude/settings.json": HOOKS})
    dreamed.run("claude -p 'Say hello'")
    check_hooks_fired(dreamed)


def test_claude_code_with_the_plugin(dreamed):
    dreamed.run("claude --plugin-dir \"$SOURCE\" -p 'Say hello'")
    check_hooks_fired(dreamed)


def test_codex(dreamed):
    write(dreamed.home, {".codex/hooks.json": HOOKS})
    dreamed.run(TRUST_IN_CODEX + "codex exec 'Say hello'")
    check_hooks_fired(dreamed)
