"""A second look at a path that is not where it says: what did it mean when its line was written?

A namesake elsewhere may hide a deletion. A link breaks when its document moves. And `/src/api`, `@/lib/cart`
or `shop.billing.tax` are paths of ours only if the repository had such a thing.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from mce.checkout import is_foreign
from mce.errors import GitError
from mce.evidence.authorship import written_in
from mce.evidence.code import Code
from mce.evidence.globs import last_to_go, matching
from mce.evidence.pathset import PathSet, expand_braces
from mce.evidence.tree import Lookup, Tree
from mce.evidence.verdict import MISSING, PRESENT, UNKNOWN, Verdict
from mce.graph.reader import is_source
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.context import opens_its_block
from mce.memory.claims.tokens import WILDCARD
from mce.memory.document import Document
from mce.workspace import Workspace

_DOTTED = re.compile(r"[a-z_]\w*(?:\.[A-Za-z_]\w*)+")

# A name that fits more files than this, such as `index.ts`, names a kind of file.
_MOST_NAMESAKES = 3
_MOST_CANDIDATES = 20
_MOST_RENAMES = 10
_MODULE_ENDINGS = (".py", ".java", ".kt", ".scala", ".rs")
_IMPORT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".vue", ".svelte", ".rb", ".rs", ".lua", ".py")
_ALIAS_SETTINGS = ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json")
_IMPORTED = re.compile(r"(?:-m|from|import) $")
_REQUESTED = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)\W+$")


class Meanings:
    """`gone` has every path that a commit took away, and `follow` tells what became of one."""

    def __init__(
        self, workspace: Workspace, gone: Callable[[], PathSet], follow: Callable[[str], Verdict]
    ) -> None:
        self._workspace, self._gone, self._follow = workspace, gone, follow
        self._tree = workspace.shared(Tree)
        self._live: dict[tuple[str, tuple[str, ...]], bool] = {}

    def reconsider(self, document: Document, claim: Claim, lookup: Lookup, verdict: Verdict) -> Verdict:
        """The verdict that replaces one which went by the spelling alone."""
        if claim.is_listed or verdict.state == "elsewhere" or "{" in lookup.suffix:
            return verdict
        if verdict.is_stale:
            return self._of_gone(document, claim, lookup, verdict)
        if WILDCARD.search(claim.name):
            return self._of_pattern(document, claim) or verdict
        if any(place in self._tree.paths for place in lookup.places):
            return verdict
        if verdict.state == "present":
            return (
                self._behind_namesake(document, claim, lookup)
                or self._left_behind(document, claim)
                or verdict
            )
        return (
            self._left_behind(document, claim)
            or self._as_first_meant(document, claim, lookup)
            or self._from_top(document, claim)
            or self._as_module(document, claim)
            or verdict
        )

    def _there_then(self, document: Document, claim: Claim, paths: Sequence[str]) -> list[str] | None:
        """Those of `paths` that existed when the claim's line was written. None if git does not date it."""
        if not paths:
            return []
        if not (sha := written_in(self._workspace, document, claim.start)):
            return None
        history = self._workspace.history
        try:
            there = [path for path in paths[:_MOST_CANDIDATES] if history.existed(sha, path)]
        except GitError:
            return None
        # The line may have been edited for another reason since its path went.
        return there or [
            path
            for path in self._lost(paths[:_MOST_NAMESAKES])
            if stood_before(self._workspace, document, claim.ref, history.last_loss(path))
        ]

    def _lost(self, paths: Sequence[str]) -> list[str]:
        gone = self._gone()
        return [path for path in paths if path in gone and path not in self._tree.paths]

    def _former(self, lookup: Lookup) -> list[str]:
        """All that the lookup fits and that is gone, its exact places first."""
        namesakes = self._gone().ending_in(lookup.suffix) if lookup.suffix else []
        own = [path for path in namesakes if not is_foreign(path)]
        former = self._lost(list(dict.fromkeys((*lookup.places, *own))))
        return [path for path in former if not lookup.is_folder or path in self._gone().folders]

    def _of_gone(self, document: Document, claim: Claim, lookup: Lookup, verdict: Verdict) -> Verdict:
        """Of several files that had the name, the one meant is the one that the writer could see."""
        if (
            not posixpath.splitext(claim.name)[1]
            and not lookup.is_folder
            and self._is_importable(verdict.was)
        ):
            return UNKNOWN
        former = self._former(lookup)
        if len(former) < 2 or verdict.is_part or verdict.was in self._tree.places_in_context(claim, document):
            return verdict
        then = self._there_then(document, claim, former)
        if then and (len(then) == 1 or then[0] in lookup.places):
            meant = self._follow(then[0])
            return meant if meant.is_stale else verdict
        return verdict

    def _is_importable(self, path: str) -> bool:
        """Whether a folder's name lives on as a module's, or as a subpath that its package exports."""
        if any(path + ending in self._tree.paths for ending in _IMPORT_ENDINGS):
            return True
        for package in PurePosixPath(path).parents:
            if (manifest := str(package / "package.json")) in self._tree.paths:
                try:
                    exports = json.loads(self._workspace.history.source("HEAD", manifest))["exports"]
                    return f"./{PurePosixPath(path).relative_to(package)}" in exports
                except (ValueError, LookupError, TypeError, RecursionError):
                    return False
        return False

    def _behind_namesake(self, document: Document, claim: Claim, lookup: Lookup) -> Verdict | None:
        """A path that only ends like an existing one may have meant another, which is gone."""
        found = self._tree.find(lookup)
        former = self._former(lookup)
        then = self._there_then(document, claim, former)
        placed = self._tree.places_in_context(claim, document)
        if then is None:
            then = [path for path in former if path in placed]
        if not then:
            return None
        meant = next((path for path in then if path in placed), then[0])
        is_lone = "/" not in lookup.suffix
        is_exact = meant in placed or (meant in lookup.places and (not is_lone or claim.form == "link"))
        had_rival = bool(self._there_then(document, claim, found))
        if not is_exact and (had_rival or len(found) > _MOST_NAMESAKES):
            return None
        verdict = self._follow(meant)
        if not verdict.is_stale or (verdict.now in found and not is_exact):
            return None
        if verdict.now in found:  # The words still fit, so it is the folder around them that has to change.
            verdict = verdict._replace(is_part=meant in placed)
        is_sure = opens_its_block(claim) if meant in placed else is_exact and not had_rival
        if is_sure or (is_exact and claim.form == "link"):
            return verdict
        if verdict.now in found:
            return verdict._replace(doubt="the name as written still fits it there")
        return verdict._replace(doubt=f"it may now mean `{found[0]}`")

    def _as_first_meant(self, document: Document, claim: Claim, lookup: Lookup) -> Verdict | None:
        """A name too common to judge by itself, which fitted just one thing when it was written."""
        then = self._there_then(document, claim, self._former(lookup))
        if not then or len(then) > 1 or not (verdict := self._follow(then[0])).is_stale:
            return None
        if "/" in lookup.suffix:
            return verdict
        return verdict._replace(doubt="a name alone may mean something else")

    def _left_behind(self, document: Document, claim: Claim) -> Verdict | None:
        """A relative path that was right from the folder where its document used to be."""
        if claim.form != "link" and not claim.name.startswith("../"):
            return None
        path = self._tree.path_of(document)
        for _ in range(_MOST_RENAMES):
            arrivals = (each for each in self._workspace.history.events(path) if each.new_path == path)
            if not (path and (move := next(arrivals, None))):
                break
            is_new_folder = posixpath.dirname(move.path) != posixpath.dirname(path)
            path = move.path
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), claim.name))
            if is_new_folder and target in self._tree.paths:
                return Verdict("changed", move.commit, target, target, is_part=True)
            if is_new_folder and self._lost([target]):
                return self._follow(target)._replace(is_part=True)
        return None

    def _from_top(self, document: Document, claim: Claim) -> Verdict | None:
        """A leading slash may stand for the top of the project. It also starts a route or a slash command."""
        name = claim.name.strip("/")
        is_file = bool(posixpath.splitext(name)[1])
        if not claim.name.startswith("/") or not (is_file or "/" in claim.name[1:]):
            return None
        if _REQUESTED.search(claim.source.text, max(claim.start - 12, 0), claim.start):
            return None
        bases = (self._tree.folder_of(document) or "", self._tree.project.prefix, "")
        places = list(dict.fromkeys(posixpath.join(base, name) for base in bases))
        if any(place in self._tree.paths for place in places):
            return PRESENT
        doubt = "" if is_file or "/" in name else "it may be a route"
        return self._other_spelling(document, claim, self._lost(places), doubt)

    def _as_module(self, document: Document, claim: Claim) -> Verdict | None:
        """A path as an import spells it: behind an alias, with dots, or with no extension."""
        is_dotted = bool(_DOTTED.fullmatch(claim.name))
        is_imported = _IMPORTED.search(claim.source.text, max(claim.start - 8, 0), claim.start)
        is_rust = claim.name.startswith("crate.")
        if claim.name.startswith("~/") and not self._has_tilde_alias:
            return None
        for suffixes in _module_spellings(claim.name):
            if any(map(self._tree.paths.ending_in, suffixes)):
                return None
            former = [path for each in suffixes for path in self._former(Lookup((), each))]
            if is_dotted:  # Only a folder of such modules is a package.
                files = ([path, *self._gone().under(path)] for path in former)
                former = [each[0] for each in files if any(path.endswith(_MODULE_ENDINGS) for path in each)]
            if is_rust and any(map(self._is_still_declared, former)):
                return None
            if former:
                is_short = is_dotted and suffixes[0].count("/") < 2 and not (is_imported or is_rust)
                return self._other_spelling(
                    document, claim, former, "it may be no module" if is_short else ""
                )
        return None

    @cached_property
    def _has_tilde_alias(self) -> bool:
        """Whether `~/` stands for a folder of the project, as Nuxt or a setting has it, and not for home."""
        settings = (path for name in _ALIAS_SETTINGS for path in self._tree.paths.ending_in(name))
        return any(map(self._tree.paths.ending_in, ("nuxt.config.ts", "nuxt.config.js"))) or any(
            b'"~/*"' in self._workspace.history.source("HEAD", path) for path in settings
        )

    def _is_still_declared(self, path: str) -> bool:
        """A Rust module outlives its file if its parent holds it inline, or exports it from elsewhere."""
        folder, name = posixpath.split(path.removesuffix(".rs"))
        parents = (f"{folder}.rs", *(f"{folder}/{each}.rs" for each in ("mod", "lib", "main")))
        code = self._workspace.shared(Code)
        return any(code.file_holds(each, name) for each in parents if each in self._tree.paths)

    def _other_spelling(
        self, document: Document, claim: Claim, former: list[str], doubt: str
    ) -> Verdict | None:
        then = self._there_then(document, claim, former)
        if not former or not (verdict := self._follow((then or former)[0])).is_stale:
            return None
        if then == []:
            doubt = "it was not there when the line was written"
        return verdict._replace(is_part=True, doubt=doubt)

    def _of_pattern(self, document: Document, claim: Claim) -> Verdict | None:
        """A pattern in the text may describe files yet to come, unless it had code to match when written."""
        pattern = claim.name.rstrip("*") if claim.source.text.endswith("**", 0, claim.start) else claim.name
        if "*" not in pattern or pattern.startswith(("/", "../")) or self._is_live(pattern, ("**/",)):
            return None
        then = self._there_then(document, claim, self._matched(pattern, ("**/",)))
        if not then or not (verdict := last_to_go(then, self._follow)).is_stale:
            return None
        is_sure = "/" in pattern.removeprefix("**/") and is_source(verdict.was)
        return verdict if is_sure else verdict._replace(doubt="the pattern may be for files yet to come")

    def of_rule_glob(self, document: Document, claim: Claim) -> Verdict:
        """A glob that says when a rule is loaded. One that matches nothing never loads it."""
        folders = PurePosixPath(self._tree.folder_of(document) or ".").parents
        above = (f"{folder}/".removeprefix("./") for folder in folders)
        bases = tuple(dict.fromkeys((self._tree.project.prefix, "", *above)))
        if self._tree.is_unknown or not expand_braces(claim.name):
            return UNKNOWN
        if self._is_live(claim.name, bases):
            return PRESENT
        former = self._matched(claim.name, bases)
        then = self._there_then(document, claim, former)
        verdict = last_to_go(then or former, self._follow)
        if not verdict.is_stale:
            is_asked = self._workspace.wants_doubts and not former and "/" in claim.name.removeprefix("**/")
            return (
                MISSING._replace(was=claim.name, doubt="it may be for files yet to come")
                if is_asked
                else UNKNOWN
            )
        is_minor = claim.name.startswith("*") or not (verdict.now or is_source(verdict.was))
        globs = (each.name for each in claims_of(document) if each.form == "glob")
        if is_minor and any(self._is_live(each, bases) for each in globs):
            return verdict._replace(doubt="the rule's other globs still load it")
        return verdict

    def _is_live(self, pattern: str, bases: tuple[str, ...]) -> bool:
        if (pattern, bases) not in self._live:
            self._live[pattern, bases] = any(matching(self._tree.paths, pattern, bases))
        return self._live[pattern, bases]

    def _matched(self, pattern: str, bases: tuple[str, ...]) -> list[str]:
        """The files that are gone and that a pattern fits, or else such folders."""
        former = [path for path in matching(self._gone(), pattern, bases) if not is_foreign(path)]
        return [path for path in former if path in self._gone().spelling] or former


def stood_before(workspace: Workspace, document: Document, words: str, sha: str) -> bool:
    """Whether a document had these words just before a commit."""
    path = workspace.shared(Tree).path_of(document)
    return bool(path and sha) and words in workspace.history.source(f"{sha}^", path).decode(errors="replace")


def is_module(claim: Claim, verdict: Verdict) -> bool:
    """Whether a verdict is on the module that a dotted name stands for."""
    return verdict.is_stale and verdict.is_part and bool(_DOTTED.fullmatch(claim.name))


def _module_spellings(name: str) -> Iterator[list[str]]:
    """How the path of a module may end. A dotted name may go on to a member, so it has shorter readings."""
    if _DOTTED.fullmatch(name):
        parts = re.sub(r"^crate\.", "src.", name).split(".")
        for count in range(len(parts), max(len(parts) - 3, 1), -1):
            stem = "/".join(parts[:count])
            yield [stem, *(stem + ending for ending in _MODULE_ENDINGS)]
        return
    name = re.sub("^~/", "@/", name)
    stem = name.removeprefix("@").removeprefix("/") if name.startswith("@") else name.removeprefix("./")
    if "/" in stem.rstrip("/") and not stem.startswith(("/", "../")):
        plain = [stem.rstrip("/")] if name.startswith("@") else []
        yield plain + ([] if stem.endswith("/") else [stem + ending for ending in _IMPORT_ENDINGS])
