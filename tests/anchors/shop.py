"""A small project with one line of instructions, and a reader who answers for it."""

from mce.anchors.record import record
from mce.anchors.standing import standing
from mce.memory.passages import passages_of
from mce.workspace import Workspace

ORDERS = '''"""Orders."""

import time

TTL_MINUTES = 30  # Agreed with support.
STATES = ["open", "paid"]


def expired(order):
    return time.time() - order.made > TTL_MINUTES * 60 and order.state == "open"


class Cart:
    def total(self):
        return sum(line.price for line in self.lines)
'''
CODE = {
    "src/orders.py": ORDERS,
    "src/pay/card.py": "import stripe\n\n\ndef charge_card(amount):\n    return stripe.charge(amount)\n",
    "src/pay/cash.py": "def take(amount):\n    return amount\n",
    "tox.ini": "[tox]\nenvlist = py312\n",
}
LINE = "Unpaid orders lapse after half an hour."
QUOTE = {"file": "src/orders.py", "quote": "TTL_MINUTES = 30"}
SYMBOL = {"file": "src/orders.py", "symbol": "expired"}
PATH = {"path": "tox.ini"}
LISTING = {"listing": "src/pay"}
GLOB = {"listing": "src/pay/*.py"}
WORD = {"word": "stripe", "under": "src"}
ALL = [QUOTE, SYMBOL, PATH, LISTING, GLOB, WORD]


def _statement(repo, file, number):
    workspace = Workspace(repo.project)
    document = workspace.document(str(file))
    return workspace, document, passages_of(document)[number]


def answer(repo, anchors, verdict="holds", file="CLAUDE.md", number=0, **more):
    return record(*_statement(repo, file, number), verdict, anchors, **more)


def look(repo, file="CLAUDE.md", number=0, signs=()):
    return standing(*_statement(repo, file, number), signs)


def verified(repo, anchors, line=LINE, verdict="holds"):
    repo.commit({**CODE, "CLAUDE.md": f"{line}\n"})
    answer(repo, anchors, verdict)
    assert look(repo).state == "verified"


def edit(repo, old, new, file="src/orders.py"):
    text = (repo.root / file).read_text()
    assert old in text
    return repo.commit({file: text.replace(old, new)})
