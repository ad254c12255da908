"""The commits that did remove a name. Patches suggest them, and the file before and after each decides."""

from functools import partial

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
            found = []
            for suggested in self._removals.of(name):
                question = f"loss {name} {suggested.commit.sha} {suggested.path} {suggested.is_definition}"
                if lost := self._past.lasting.get(question, partial(self._what_went, name, suggested)):
                    found.append(suggested._replace(is_definition=lost == "definition"))
            self._known[name] = sorted(found, key=lambda each: not each.is_definition)
        return self._known[name]

    def _what_went(self, name: str, suggested: Removal) -> str:
        """Either "definition", or "declaration" for a field, key or the like. Empty if nothing went."""
        before = self._past.parsed(f"{suggested.commit.sha}^", suggested.path)
        had = before.named(name)
        if not had:
            # A key, a tool's name or an environment variable is defined nowhere, but it must have been code.
            is_declared = not suggested.is_definition and has_word(before.code, name.encode())
            return "declaration" if is_declared else ""
        if self._past.parsed(suggested.commit.sha, suggested.path).named(name):
            return ""
        is_minor = all(each.kind == "field" or each.is_local for each in had)
        return "declaration" if is_minor and not suggested.is_definition else "definition"
