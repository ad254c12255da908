"""The names from the code that a document gives: its claims, and whatever it writes as code would."""

import re
from typing import NamedTuple

from mce.memory.claims import claims_of
from mce.memory.claims.names import embedded_claims, member_claim
from mce.memory.document import Document, once_per_document

_RECEIVER = r"\((?:\w++ )?\*?(?P<owner>\w++)\)"
_DECLARATION = re.compile(
    rf"(?:\b(?:type|class|struct|interface|enum|trait|def|fn|fun|function|func) |(?:\bfunc )?{_RECEIVER}[. ])"
    r"(?P<name>[A-Za-z_]\w*+)"
)


class Mention(NamedTuple):
    start: int
    end: int
    """Where the name itself ends, before any arguments."""
    name: str
    owner: str = ""
    is_code: bool = False
    """It is in a code span of its own, and so is no word of prose or of a sample."""
    is_declared: bool = False
    """It is written as its definition would be, as in `def total(cart)`."""


@once_per_document
def mentions_of(document: Document) -> list[Mention]:
    """In order."""
    claims = claims_of(document)
    mentions = {}
    for claim in (*claims, *filter(None, map(member_claim, claims)), *embedded_claims(document)):
        if claim.kind == "symbol":
            *owners, name = claim.name.lstrip("$").split(".")
            owner = owners[-1].strip("_") if owners else ""
            mentions[claim.name_end] = Mention(claim.start, claim.name_end, name, owner, claim.form == "code")
    for block in document.blocks:
        spans = [block] if block.kind == "fence" else [each for each in block.inlines if each.kind == "code"]
        for span in spans:
            for found in _DECLARATION.finditer(document.text, span.start, span.end):
                (start, end), owner = found.span("name"), found["owner"] or ""
                if not owner or document.text.startswith("(", end):
                    mentions[end] = Mention(start, end, found["name"], owner, is_declared=True)
    return sorted(each for each in mentions.values() if each.name)
