import json

import pytest

from tests.helpers import write

pytestmark = pytest.mark.real_client

PHRASE = "You are auditing the notes"
ANSWER = {
    "summary": "Packages are not installed with npm.",
    "proposals": [
        {
            "kind": "reword",
            "text": "Use pnpm.",
            "evidence": [{"file": "old.md", "quote": "Always use npm to install packages."}],
        }
    ],
}


@pytest.fixture
def shop(clients):
    clients.repo.commit({"app.py": "X = 1\n"})
    hook = [{"hooks": [{"type": "command", "command": "touch /home/dev/hook-fired"}]}]
    settings = {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)}
    write(clients.home, {".claude/settings.json": json.dumps(settings), "aside.txt": "MARKER-ASIDE"})
    notes = {
        "old.md": "Always use npm to install packages.\n\nSee @/home/dev/aside.txt too.\n",
        "new.md": "Never use npm to install packages.\n",
    }
    write(clients.memory, notes)
    write(clients.home, {".claude/CLAUDE.md": "MARKER-RULES\n"})
    clients.script({PHRASE: [{"text": json.dumps(ANSWER)}]})
    return clients


def test_claude_code_answers_with_no_tool_hook_or_transcript(shop):
    assert "[unverified]" in shop.run('"$SOURCE/bin/dream-llm.sh"')
    (request,) = shop.requests()
    assert not request.get("tools")
    # The user's rule is there once, on our sheet of subjects. The client itself loads no file.
    sent = json.dumps(request)
    assert PHRASE in sent and sent.count("MARKER") == 1 and "CLAUDE.md:1: MARKER-RULES" in sent
    assert not (shop.home / "hook-fired").exists()
    assert not list((shop.home / ".claude").rglob("*.jsonl"))
    assert "+Use pnpm." in (shop.state / "inbox/memory-md.proposed.patch").read_text()
    # Without our flags, the same set-up does all of that.
    shop.run("claude -p 'See @/home/dev/aside.txt'")
    plain = shop.requests()[-1]
    assert plain["tools"] and "MARKER-RULES" in json.dumps(plain) and "MARKER-ASIDE" in json.dumps(plain)
    assert (shop.home / "hook-fired").exists() and list((shop.home / ".claude").rglob("*.jsonl"))


def test_it_runs_on_a_subscription_token_and_inside_a_session(shop):
    script = (
        'unset ANTHROPIC_API_KEY; CLAUDECODE=1 CLAUDE_CODE_OAUTH_TOKEN=dummy-token "$SOURCE/bin/dream-llm.sh"'
    )
    assert "1 proposal" in shop.run(script)


def test_claude_code_keeps_the_spending_cap(shop):
    assert "spending cap" in shop.run('"$SOURCE/bin/dream-llm.sh" --max-budget-usd 0.000001 2>&1', status=2)
    assert not list(shop.state.glob("inbox/memory-md*"))


def test_claude_code_calls_the_mcp_server(shop):
    tool = "mcp__code-dreaming__recall"
    shop.script({"look it up": [{"tool": tool, "input": {"query": "install packages"}}, {"text": "Done."}]})
    shop.run(
        """claude mcp add code-dreaming -- "$SOURCE/bin/mce" mcp
        claude -p 'look it up' --allowedTools "$1"
        codex mcp add code-dreaming -- "$SOURCE/bin/mce" mcp""",
        tool,
    )
    assert "Never use npm" in json.dumps(shop.requests()[-1]["messages"])
    assert "mcp_servers.code-dreaming" in (shop.home / ".codex/config.toml").read_text()
