import json

import pytest

from tests.helpers import write

pytestmark = pytest.mark.real_client


def test_only_mce_llm_starts_the_model(clients):
    clients.repo.commit({"app.py": "X = 1\n"})
    old, new = "Always use npm to install packages.", "Never use npm to install packages."
    write(clients.memory, {"old.md": f"{old}\n", "new.md": f"{new}\n"})
    proposal = {"kind": "reword", "text": "Use pnpm.", "evidence": [{"file": "old.md", "quote": old}]}
    answer = json.dumps({"summary": "Packages are not installed with npm.", "proposals": [proposal]})
    clients.script({"You are auditing the notes": [{"text": answer}]})
    night = 'MCE_FORCE=1 "$SOURCE/bin/dream-nightly.sh" --all'
    assert "dreamed" in clients.run(night)
    assert not (clients.home / "requests.jsonl").exists()
    clients.run(f"MCE_LLM=1 {night}")
    assert len(clients.requests()) == 1
    assert "left 1 proposal for review" in (clients.home / ".claude/mce/nightly.log").read_text()
