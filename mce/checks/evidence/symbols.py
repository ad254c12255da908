"""Verdicts on symbol claims: a symbol is gone if code once defined it, and no code holds it now."""

import re
from collections.abc import Sequence
from functools import cached_property

from mce.checks.context import Context
from mce.checks.evidence.ages import Ages
from mce.checks.evidence.code import Code
from mce.checks.evidence.removals import removals, unsettled_words
from mce.checks.evidence.syntax import SOURCE_EXTENSIONS
from mce.checks.evidence.tree import Tree
from mce.checks.evidence.verdict import MISSING, PRESENT, UNKNOWN, Verdict
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.tokens import is_compound
from mce.memory.document import Document

# A name of three words is the project's own, whatever variable stands before it.
_JOINTS_OF_A_RARE_NAME = 2
_JOINT = re.compile(r"[a-z0-9](?=_|[A-Z])")
_RECEIVERS = frozenset({"self", "this", "cls"})
_FILE_EXTENSIONS = SOURCE_EXTENSIONS | {
    "md",
    "json",
    "yml",
    "yaml",
    "toml",
    "txt",
    "html",
    "css",
    "lock",
    "log",
}


class Symbols:
    def __init__(self, context: Context) -> None:
        self._context = context

    def judge(self, documents: Sequence[Document]) -> list[tuple[Document, Claim, Verdict]]:
        """A verdict on each symbol that is listed or whose definition was ever removed."""
        claims = [(each, claim) for each in documents for claim in claims_of(each) if claim.kind == "symbol"]
        if not claims:
            return []
        asked = [(document, claim, names) for document, claim in claims if (names := self._doubtful(claim))]
        held = self._context.shared(Code).holding({name for _, _, names in asked for name in names})
        return [
            (document, claim, self._verdict(document, claim, names, held)) for document, claim, names in asked
        ]

    @cached_property
    def _removed(self) -> dict[str, Verdict]:
        return self._context.shared(removals)

    @cached_property
    def _modules(self) -> set[str]:
        """The names of files and folders, which can stand before a dot or be cited alone."""
        paths = self._context.shared(Tree).paths
        return {path.rpartition("/")[2].partition(".")[0] for path in (*paths.spelling, *paths.folders)}

    def _doubtful(self, claim: Claim) -> list[str]:
        """The parts of a dotted name that must be in the code for it to stand."""
        *owners, name = parts = claim.name.split(".")
        if claim.is_listed:
            return [part for part in parts if part == name or (part[:1].isupper() and part in self._removed)]
        if owners and name in _FILE_EXTENSIONS and "(" not in claim.ref:
            return []
        names = [part for part in parts if part in self._removed and (part == name or part[:1].isupper())]
        if names and owners and not self._is_ours(owners, self._removed[names[0]]):
            return [part for part in names if len(_JOINT.findall(part)) >= _JOINTS_OF_A_RARE_NAME]
        return names

    def _is_ours(self, owners: list[str], removal: Verdict) -> bool:
        """Whether what stands before the dot is the project's own, and no library with a name in common."""
        first = owners[0]
        in_path = first in removal.was.replace(".", "/").split("/")
        return first in _RECEIVERS or first[0].isupper() or in_path or first in self._modules

    def _verdict(self, document: Document, claim: Claim, names: list[str], held: set[str]) -> Verdict:
        absent = [name for name in names if name not in held]
        if not absent:
            return PRESENT
        name = absent[0]
        is_module = name in self._modules and name not in self._removed
        if is_module or name.encode() in self._context.shared(unsettled_words):
            return UNKNOWN
        verdict = self._removed.get(name, MISSING)
        is_common_word = not is_compound(name) and not claim.is_listed
        return (
            UNKNOWN
            if is_common_word and self._context.shared(Ages).began_after(document, verdict)
            else verdict
        )
