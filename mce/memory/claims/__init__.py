"""Claims: the spans of a note or instruction file that the code can confirm."""

from weakref import WeakKeyDictionary

from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.fences import fence_claims
from mce.memory.claims.fields import field_claims
from mce.memory.claims.prose import definition_claims, prose_claims
from mce.memory.claims.wording import Source
from mce.memory.document import Document

__all__ = ["Claim", "Spot", "claims_of"]

_FOUND: WeakKeyDictionary[Document, list[Claim]] = WeakKeyDictionary()


def claims_of(document: Document) -> list[Claim]:
    """Every claim of a document, in order. Most prove to be no reference: the evidence decides."""
    claims = _FOUND.get(document)
    if claims is None:
        source = Source(document)
        claims = list(field_claims(source, document.front))
        for block in document.blocks:
            if block.kind == "fence":
                claims += fence_claims(source, block)
            elif block.kind != "html":
                claims += prose_claims(source, block)
        if "]:" in source.text:
            claims += definition_claims(source, document.front.end, document.blocks)
        claims.sort(key=lambda claim: claim.start)
        _FOUND[document] = claims
    return claims
