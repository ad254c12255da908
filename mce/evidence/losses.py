"""The commits that did remove a name. Patches suggest them, and the file before and after each decides."""

from functools import partial

from mce.checkout import is_test
from mce.evidence.mentions import declares
from mce.evidence.past import Past
from mce.evidence.removals import Removal, Removals
from mce.evidence.words import has_word
from mce.workspace import Workspace


class Losses:
    def __init__(self, workspace: Workspace) -> None:
        self._removals, self._past = workspace.shared(Removals), workspace.shared(Past)
        self._known: dict[str, list[Removal]] = {}

    def of(self, name: str) -> list[Removal]:
        """A removal for each file that lost the name, definitions first. It may live on in another file."""
        if name not in self._known:
            found = self._confirmed(name, self._removals.of(name))
            if all(each.is_use for each in found):
                found += self._confirmed(name, self._removals.mentioning(name))
            self._known[name] = sorted(
                found, key=lambda each: (not each.is_definition, each.is_use, is_test(each.path))
            )
        return self._known[name]

    def _confirmed(self, name: str, suggestions: list[Removal]) -> list[Removal]:
        found = []
        for each in suggestions:
            question = f"went {name} {each.commit.sha} {each.path} {each.is_definition}"
            if lost := self._past.lasting.get(question, partial(self._what_went, name, each)):
                found.append(each._replace(is_definition=lost == "definition", is_use=lost == "use"))
        return found

    def _what_went(self, name: str, suggested: Removal) -> str:
        """One of "definition", "declaration" for a field, key or the like, and "use". Empty if nothing."""
        before = self._past.parsed(f"{suggested.commit.sha}^", suggested.path)
        had = before.named(name)
        if not had:
            # A key, a tool's name or an environment variable is defined nowhere, but it must have been code.
            if suggested.is_definition or not has_word(before.code, name.encode()):
                return ""
            return "declaration" if declares(before.code, name) else "use"
        if self._past.parsed(suggested.commit.sha, suggested.path).named(name):
            return ""
        is_minor = all(each.kind == "field" or each.is_local for each in had)
        return "declaration" if is_minor and not suggested.is_definition else "definition"
