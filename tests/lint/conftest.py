import pytest

from tests.helpers import Repo

CODE = {
    "src/cart.py": "def compute_total(items):\n    return sum(items)\n",
    "src/tax.py": "def rate_for(country):\n    return 1\n",
    "src/old.py": "print('first')\n",
}
RULES = "# Shop\n\nThe cart is `src/cart.py`.\n\nTax is `src/tax.py`.\n\nStart at `src/old.py`.\n"


@pytest.fixture
def shop(tmp_path):
    """A project whose CLAUDE.md cites, on line 7, a file that was deleted."""
    repo = Repo.create(tmp_path / "shop")
    repo.commit({**CODE, "CLAUDE.md": RULES})
    repo.commit({"src/old.py": None}, "Drop the old entry")
    return repo
