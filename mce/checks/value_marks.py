"""Taking the mark off a value that is right again."""

import re
from collections.abc import Iterator

from mce.checks.finding import Edit, Finding, Fix
from mce.memory.claims import Claim
from mce.memory.document import Document

_MARK = re.compile(r" \[STALE: changed in [0-9a-f]{7,40}, \d{4}-\d\d-\d\d\]")


def unmarked(kind: str, document: Document, claim: Claim) -> Iterator[Finding]:
    """The finding whose fix takes our mark off, if the claim has one."""
    if claim.spot and (mark := _MARK.match(document.text, claim.spot.at)):
        yield Finding(
            kind,
            document.path,
            document.line_of(claim.start),
            claim.name,
            f"`{claim.name}` is marked as stale, but has the stated value",
            "read in the checkout",
            fix=Fix("take the mark off", (Edit(document.path, *mark.span(), ""),)),
            level="info",
        )
