"""From an expression to the declaration that it names. What is not certain stays unresolved."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from mce.graph.codebase import Codebase
from mce.graph.facts import ELEMENT, INSTANCE, MANY, SUPER, TOP, TYPE_KINDS, VALUE_KINDS, Expr
from mce.graph.languages import NAMESPACED, language_name
from mce.graph.languages import dialects as model
from mce.graph.languages.dialects import FUNCTIONS, INCLUDES, LINKS, Entry, join

MAX_DEPTH = 40  # A name defined through more questions than this is unknown.
_TYPES = TYPE_KINDS | {"type"}
Answer = TypeVar("Answer")
Types = tuple[str, ...]
Want = str | int | None  # The step after a name, which says what kind of thing the name can be.
_ANY_CALL = -1  # As a step: a call with any number of arguments.


class Found(NamedTuple):
    """A declaration. A namespace, which no one file declares, has the file 0."""

    full: str  # Its name with all the scopes around it, such as `shop.Cart.total`.
    file: int
    entry: Entry
    layers: int = 0  # Pointers or arrays around it.


Candidates = list[Found] | None  # None: the name may come from outside the project.
_ROOT = Found("", 0, Entry("module", TOP, None, (), 0, 0, (), ()))


def _fits(kind: str, want: Want, *, has_method_names: bool) -> bool:
    """Whether a declaration of this kind can take the next step. In Java, only methods can be called."""
    if want == INSTANCE:
        return kind in _TYPES
    if has_method_names:
        return (kind in FUNCTIONS) == isinstance(want, int)
    return kind != "module" or not isinstance(want, int)


def _erased(types: Types) -> Types:
    """`a.List<T>` as `List`. An array matches nothing."""
    return tuple(name if name.endswith("]") else name.partition("<")[0].rpartition(".")[2] for name in types)


class FileResolver:
    """Resolves the uses of one file. It shares no answer with another, since each sees its own headers."""

    def __init__(self, codebase: Codebase, file: int) -> None:
        self._codebase, self._file = codebase, file
        language = language_name(codebase.paths[file]) or ""
        self._dialect, self._family = model.dialect_named(language), NAMESPACED[language]
        self._answers: dict[tuple[Any, ...], Any] = {}
        self._depth = 0
        self._visible = self._included() if self._dialect.find_include else None

    def target(self, file: int, expr: Expr, *, is_call: bool) -> tuple[int | None, int | None]:
        """The file and key of what `expr` names. A header has no key."""
        if expr[0] == INCLUDES:
            return self._include(file, expr[1]), None
        expr, types = (expr[:-1], expr[-1]) if isinstance(expr[-1], tuple) else (expr, ())
        while expr[-1] == MANY:
            expr = expr[:-1]
        is_use = expr[-1] == INSTANCE or isinstance(expr[-1], int)
        found = self._evaluate(file, expr[:-1] if is_use else expr, expr[-1] if is_use else None, types)
        if not found and not is_use and self._dialect.inherits_overloads and expr[1] == model.ROOT:
            found = self._evaluate(file, expr, _ANY_CALL)  # A static import of a method.
        return (found.file, found.entry.key) if found and found.entry.key else (None, None)

    def _ask(self, question: Callable[..., Answer], *subject: object) -> Answer | None:
        """Call `question` once for this subject. The answer is None in a cycle, or too deep in others."""
        key = (question.__name__, *subject)
        if key not in self._answers:
            if self._depth >= MAX_DEPTH:
                return None
            self._answers[key] = None  # Unknown while it is being worked out, which ends a cycle.
            self._depth += 1
            self._answers[key] = question(*subject)
            self._depth -= 1
        answer: Answer | None = self._answers[key]
        return answer

    def _include(self, file: int, written: str) -> int | None:
        find = self._dialect.find_include
        return self._codebase.ids.get(
            (find and find(written, self._codebase.paths[file], self._codebase)) or ""
        )

    def _included(self) -> set[int]:
        """This file, and the headers that it includes at any depth."""
        pending, seen = [self._file], {self._file}
        for file in pending:
            for _, written in self._codebase.entry(file, LINKS, INCLUDES, ()):
                if (other := self._include(file, written)) and other not in seen:
                    seen.add(other)
                    pending.append(other)
        return seen

    def _declarations(self, full: str) -> list[Found]:
        found = []
        for file, entries in self._codebase.everywhere(self._family, full):
            if entries[0][0] == "module":
                return [_ROOT._replace(full=full)]
            found += [Found(full, file, Entry._make(entry)) for entry in entries]
        return found

    def _visible_as(self, full: str, want: Want) -> list[Found]:
        """The declarations of a full name that this file can see."""
        visible, separate = self._visible, self._dialect.inherits_overloads
        found = [
            one
            for one in self._ask(self._declarations, full) or ()
            if _fits(one.entry.kind, want, has_method_names=separate)
            and (visible is None or not one.file or one.file in visible)
        ]
        if visible is None and len({one.file for one in found}) > 1:
            return [one for one in found if one.file == self._file] or found
        return found

    def _evaluate(self, file: int, expr: Expr | None, last: Want = None, types: Types = ()) -> Found | None:
        if not expr:
            return None
        wants = [*((step, ()) for step in expr[2:]), (last, types)]
        found = self._ask(self._name, file, expr[0], expr[1], *wants[0])
        for step, want in zip(expr[2:], wants[1:], strict=True):
            found = found and self._ask(self._step, found, step, *want)
        return found

    def _content(self, found: Found) -> Found | None:
        """The type of a variable, or the one that an alias stands for."""
        if found.entry.kind in VALUE_KINDS or found.entry.kind == "type":
            held = self._evaluate(found.file, found.entry.value)
            return held and self._ask(self._content, held)
        return found

    def _step(self, start: Found, step: str | int, want: Want, types: Types) -> Found | None:
        if isinstance(step, int):
            if start.entry.kind in FUNCTIONS:
                return self._evaluate(start.file, start.entry.value)
            return start if start.entry.kind in TYPE_KINDS else None
        found = self._ask(self._content, start)
        if not found or step == INSTANCE:
            return found
        if step in (MANY, ELEMENT):
            layers = found.layers + (1 if step == MANY else -1)
            return found._replace(layers=layers) if layers >= 0 else None
        if step == model.THIS:
            return found
        if step == SUPER:
            bases = self._ask(self._bases, found)
            return bases[0] if bases and bases[0] and bases[0].entry.kind == "class" else None
        if found.layers or found.entry.kind not in (*TYPE_KINDS, "module"):
            return None
        return self._choose(self._members(found, step, want), want, types)

    def _bases(self, found: Found) -> list[Found | None]:
        bases = []
        for expr in found.entry.bases:
            base = self._evaluate(found.file, expr)
            if base or not expr or expr[-2] not in self._dialect.empty_bases:
                bases.append(base)
        return bases

    def _members(self, owner: Found, name: str, want: Want) -> Candidates:
        return self._ask(self._inherited, owner, name, want)

    def _inherited(self, owner: Found, name: str, want: Want) -> Candidates:
        own = self._visible_as(join(owner.full, name), want)
        if self._visible is None and owner.file:
            own = [one for one in own if one.file == owner.file]
        is_call = isinstance(want, int)
        if name == model.CONSTRUCTOR or (own and not (is_call and self._dialect.inherits_overloads)):
            return own
        if want == 0 and any(not one.entry.types for one in own):
            return own
        inherited: list[Found] = []
        for base in self._ask(self._bases, owner) or ():
            above = self._members(base, name, want) if base else None
            if above is None and is_call:
                return None
            inherited += [one for one in above or () if one not in inherited]
        for one in own:
            alike = {
                other.entry.types for other in inherited if len(other.entry.types) == len(one.entry.types)
            }
            # An override of a generic method spells its parameters differently.
            hidden = alike if "override" in one.entry.traits and len(alike) == 1 else {one.entry.types}
            inherited = [other for other in inherited if other.entry.types not in hidden]
        return own + inherited

    def _name(self, file: int, context: str, name: str, want: Want, types: Types) -> Found | None:
        """What a bare name means in the scope `context`: a macro, a member, an import, or a neighbour."""
        if name == model.ROOT:
            return _ROOT
        package = self._codebase.entry(file, LINKS, model.PACKAGE, ("",))[0]
        if self._visible is not None and isinstance(want, int):
            macros = [one for one in self._visible_as(name, want) if one.entry.kind == "macro"]
            if macros:
                return self._choose(self._visible_as(name, want), want)
        imports = self._codebase.entry(file, LINKS, name, ())
        while context != package and context:
            owner = self._ask(self._enclosing, file, context)
            if not owner:
                return None
            if owner.entry.kind in TYPE_KINDS and name == model.THIS:
                return owner
            if imports and owner.entry.kind == "module":
                break
            if (found := self._members(owner, name, want)) != []:
                return self._choose(found, want, types)
            if owner.entry.kind in TYPE_KINDS and isinstance(want, int) and name in self._dialect.universal:
                return None
            if owner.entry.kind == "enum" and isinstance(want, int) and name in self._dialect.of_enums:
                return None
            context = (owner.full if owner.entry.kind in TYPE_KINDS else context).rpartition(".")[0]
        if imports:
            imported = {self._evaluate(file, expr, want, types) for expr in imports}
            return imported.pop() if len(imported) == 1 else None
        near = self._visible_as(join(package, name), want)
        if near and self._visible is None:
            return self._choose(near, want)
        for expr in self._codebase.entry(file, LINKS, model.WILDCARDS, ()):
            if opened := self._evaluate(file, expr):
                near += [one for one in self._members(opened, name, want) or () if one not in near]
        return self._choose(near or [one for one in self._visible_as(name, want) if not one.file], want)

    def _enclosing(self, file: int, full: str) -> Found | None:
        """The class, namespace or function of this name, around some code in `file`."""
        found = [
            one
            for one in self._visible_as(full, None) + self._visible_as(full, _ANY_CALL)
            if one.entry.kind != "type"
        ]
        found = [one for one in found if one.entry.kind not in VALUE_KINDS]
        if any(one.entry.kind in FUNCTIONS for one in found):
            return Found(full, file, _ROOT.entry._replace(kind="function"))
        if found:
            return self._choose(
                list(dict.fromkeys([one for one in found if one.file == file] or found)), None
            )
        # A method defined outside its class may name the class through a `using`.
        outer, _, name = full.rpartition(".")
        return self._evaluate(file, (outer, name, INSTANCE))

    def _choose(self, found: Candidates, want: Want, types: Types = ()) -> Found | None:
        """The one declaration that a use means, among overloads, prototypes and definitions."""
        if not found:
            return None
        if len(found) > 1:
            # In `typedef struct s s`, or with a function named like a struct, the lesser meaning yields.
            for kinds in (FUNCTIONS | VALUE_KINDS | {"macro"}, TYPE_KINDS):
                found = [one for one in found if one.entry.kind in kinds] or found
        if len({one.entry.kind == "macro" for one in found}) > 1:
            return None
        if isinstance(want, int) and want >= 0 and found[0].entry.kind in FUNCTIONS:
            fitting = {one.entry.types for one in found if one.entry.fewest <= want <= one.entry.most}
            found = [one for one in found if one.entry.types in fitting]
            found = [one for one in found if types and _erased(one.entry.types) == types] or found
        if len({(one.full, one.entry.types) for one in found}) != 1:
            # A definition may spell the types of its prototype differently.
            declared = {(one.full, one.entry.types) for one in found if "prototype" in one.entry.traits}
            is_c = self._codebase.paths[self._file].endswith(".c")
            if not (is_c and declared):
                return None
        defined = [one for one in found if "prototype" not in one.entry.traits]
        if not defined:
            defined = self._definitions(found)
        # With a definition for each platform, the prototype is all that is certain.
        named = defined if len(defined) == 1 else [one for one in found if "prototype" in one.entry.traits]
        named = [one for one in named if one.entry.key or one.entry.kind not in FUNCTIONS]
        return named[0] if len(named) == 1 else None

    def _definitions(self, prototypes: list[Found]) -> list[Found]:
        """What the linker could bind these prototypes to."""
        if any("internal" in one.entry.traits for one in prototypes):
            return []
        first = prototypes[0]
        return [
            one
            for one in self._ask(self._declarations, first.full) or ()
            if (one.entry.kind in FUNCTIONS) == (first.entry.kind in FUNCTIONS)
            and one.entry.kind in FUNCTIONS | VALUE_KINDS
            and {"prototype", "internal"}.isdisjoint(one.entry.traits)
            and (one.entry.types == first.entry.types or self._codebase.paths[one.file].endswith(".c"))
        ]
