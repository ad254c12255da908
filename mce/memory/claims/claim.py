"""One claim, and the place where its mark would go."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mce.memory.claims.wording import WEAK_CUES, Source, says_gone
from mce.text.markdown import Block

Kind = Literal["path", "symbol", "command"]
Form = Literal["entry", "citation", "glob", "code", "link", "bare", "fence", "tree"]

_LAUNCH = re.compile(r"[\s$]*(?:(?:\w+ run |(?:python3?|node|tsx|bun|ruby|php|(?:ba|z|pw)?sh) )(?:-\w+ )*)*")


class Spot(NamedTuple):
    """Where a mark goes, and what surrounds it there. Claims in one code span or command share a spot.

    `prose` takes any text, `scalar` is inside a YAML value, and `command` ends a shell line. The rest follow
    an entry of a list: `line` alone on its line, `flow` in brackets, `string` in a list typed as one string.
    """

    at: int
    style: Literal["prose", "scalar", "command", "line", "flow", "string"]


class Reading(NamedTuple):
    """A cleaned `name`, written at `[start:end]` and followed by a line, anchor or call up to `stop`."""

    kind: Kind
    name: str
    start: int
    end: int
    stop: int


@dataclass(slots=True, eq=False)
class Claim:
    """A reference, written at `[start:end]`.

    A path's `name` has forward slashes, a final one if it was written so, and no line, anchor or test. In a
    directory tree it includes the parents. A symbol's `name` has dots between its parts.
    """

    kind: Kind
    name: str
    start: int
    name_end: int
    end: int
    form: Form
    source: Source
    block: Block | None
    spot: Spot | None
    """None where a mark would break what surrounds it."""
    outer: int | None = None
    """Where the link or the quoted entry around it starts."""
    parent: "Claim | None" = None
    """Its folder in a directory tree."""

    @property
    def ref(self) -> str:
        """The text as written."""
        return self.source.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        """The sentence that holds it. Outside prose, its line."""
        return self.ref.join(self.source.around(self.block, self.start, self.end))

    @property
    def is_listed(self) -> bool:
        """Whether a structured field holds it, so that it is a reference beyond doubt."""
        return self.form in ("entry", "citation")

    @property
    def cues(self) -> frozenset[str]:
        """Hints in the wording that it is not meant as existing now, such as "gone" or "planned"."""
        if self.is_listed:
            return frozenset()
        cues = self.source.cues(self.block, self.start, self.end, is_run=self.kind == "command")
        return cues - {"under sample"} if "under sample" in cues and self._is_script else cues

    @property
    def _is_script(self) -> bool:
        """Whether a fenced command runs it. In an example of use the arguments are made up, but not this."""
        if (self.kind, self.form) != ("path", "fence") or "/" not in self.name:
            return False
        text = self.source.text
        line = text[max(self.start - 60, 0) : self.start].rpartition("\n")[2]
        return bool(_LAUNCH.fullmatch(line))

    @property
    def is_said_to_be_gone(self) -> bool:
        """Whether it is the subject of words such as "was deleted" or "is temporary"."""
        return says_gone(self.source.text, self.start, self.end)

    @property
    def is_current(self) -> bool:
        """Whether the wording has no clear cue. Alone, this never decides between a finding and silence."""
        return self.cues <= WEAK_CUES
