import json

import pytest
from click.testing import CliRunner

from mce.cli.root import root
from tests.conftest import MODEL_CACHE
from tests.test_schemas import validate

CODE = {
    "src/billing.py": "MAX_RETRIES = 3\n\n\ndef charge_card(card):\n    return card\n",
    "src/mail.py": "def send_receipt(order):\n    return order\n",
    "Makefile": "lint:\n\ttrue\n",
}


@pytest.fixture(autouse=True)
def models(home, monkeypatch):
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)


@pytest.fixture
def shop(repo):
    repo.commit(CODE, date="2024-01-01T00:00:00Z")
    repo.git("remote", "add", "origin", "https://git.example.invalid/acme/shop.git")
    return repo


@pytest.fixture
def run():
    """Run a command in this process, which imports Mem0 only once, and return its validated JSON."""

    def call(repo, *args):
        words = [*map(str, args), "--repo-root", str(repo.root), "--json"]
        result = CliRunner().invoke(root, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        answer = json.loads(result.stdout)
        validate(args[0], answer)
        return answer

    return call
