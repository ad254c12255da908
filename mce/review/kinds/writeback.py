"""The kind `writeback`: a note that may be sent to Mem0 only if a person agrees."""

from dataclasses import dataclass

from mce.review.proposal import Proposal


@dataclass(frozen=True, kw_only=True)
class Writeback(Proposal):
    kind: str = "writeback"
    org: str
    repository: str = ""
    scope: str = ""
    """An id of the org and the repository together."""
    text: str = ""
    mem0_config: str = ""

    on_approval = "`mce writeback --mode apply` sends it once it is approved."
    is_about_wording = False
