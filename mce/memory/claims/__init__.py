"""Claims: the spans of a note or instruction file that the code can confirm."""

from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.fences import fence_claims
from mce.memory.claims.fields import field_claims
from mce.memory.claims.prose import definition_claims, html_claims, prose_claims
from mce.memory.claims.wording import Source
from mce.memory.document import Document, once_per_document

__all__ = ["Claim", "Spot", "claims_of"]


@once_per_document
def claims_of(document: Document) -> list[Claim]:
    """Every claim of a document, in order. Most prove to be no reference: the evidence decides."""
    source = Source(document)
    claims = list(field_claims(source, document.front))
    for block in document.blocks:
        if block.kind == "fence":
            claims += fence_claims(source, block)
        elif block.kind == "html":
            claims += html_claims(source, block)
        else:
            claims += prose_claims(source, block)
    if "]:" in source.text:
        claims += definition_claims(source, document.front.end, document.blocks)
    return sorted(claims, key=lambda claim: claim.start)
