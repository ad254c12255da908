"""From an expression to the symbol that it names, across files. What is not certain stays unresolved.

A value is a tuple: (SYMBOL | OBJECT | BASES, file, key), (MODULE, path, language), (MANY | LATER, value) or
(FUNCTION, file, result, *parameters). None is unknown.
"""

from typing import Any

from mce.graph import facts
from mce.graph.codebase import Codebase
from mce.graph.facts import FUNCTION, LATER, MANY, STARS, TOP, TYPE_KINDS, VALUE_KINDS, Expr, Shape
from mce.graph.languages import language_of
from mce.graph.languages.base import Language

Value = tuple[Any, ...] | None
SYMBOL, OBJECT, BASES, MODULE = "symbol", "object", "bases", "module"
MAX_DEPTH = 60  # A name defined through more questions than this is unknown.
_MAX_REMEMBERED = 100_000
_MAX_OUTLINES = 2_000
_RECEIVER = (facts.RECEIVER,)
_ABSENT: Any = ("absent",)
_STANDS_FOR_VALUE = VALUE_KINDS | {"property", "type"}


class _Endless(Exception):
    """A cycle, or too long a chain. It voids the whole question, so no answer depends on what came before."""


def _base_name(expr: Expr | None) -> Any:
    return expr and (expr[-1] if isinstance(expr[-1], str | int) else expr[0][-1])


class Resolver:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._answers: dict[tuple[Any, ...], tuple[Any, tuple[int, ...], int]] = {}
        self._open: set[tuple[Any, ...]] = set()
        self._deepest = 0
        self._languages: dict[int, Language] = {}

    def begin_file(self) -> None:
        """Start a new record of questions, and keep memory bounded."""
        self._codebase.asked = set()
        self._codebase.forget_outlines(_MAX_OUTLINES)
        if len(self._answers) > _MAX_REMEMBERED:
            self._answers.clear()

    def target(self, file: int, expr: Expr, *, is_call: bool) -> tuple[int | None, int | None]:
        """The file and key of what `expr` names. A module has no key."""
        try:
            value = self._evaluate(file, expr)
            if is_call:
                value = self._callee(value)
        except _Endless:
            value = None
        if value and value[0] == SYMBOL:
            return value[1], value[2]
        if value and value[0] == MODULE and not is_call:
            # A package that is a folder goes by its first file.
            is_folder = value[1].endswith("/") and value[2].extenders
            path = next(iter(value[2].package(value[1], self._codebase)), "") if is_folder else value[1]
            return self._codebase.ids.get(path), None
        return None, None

    def _ask(self, *key: Any) -> Any:
        """Answer a question (a method and its two arguments) once, and remember what it asked of the tree."""
        codebase, depth = self._codebase, len(self._open)
        known = self._answers.get(key)
        if known is None:
            if key in self._open or depth >= MAX_DEPTH:
                raise _Endless
            asked, codebase.asked = codebase.asked, set()
            deepest, self._deepest = self._deepest, depth
            self._open.add(key)
            try:
                known = (key[0](self, key[1], key[2]), tuple(codebase.asked), self._deepest - depth + 1)
                self._answers[key] = known
            finally:
                self._open.remove(key)
                asked |= codebase.asked
                codebase.asked, self._deepest = asked, deepest
        else:
            codebase.asked.update(known[1])
        if (reach := depth + known[2]) > self._deepest:
            if reach > MAX_DEPTH:
                raise _Endless
            self._deepest = reach
        return known[0]

    def _language(self, file: int) -> Language:
        if file not in self._languages:
            self._languages[file] = language_of(self._codebase.paths[file])
        return self._languages[file]

    def _shape(self, value: tuple[Any, ...]) -> Shape:
        return self._codebase.shape(value[1], value[2])

    def _evaluate(self, file: int, expr: Expr | None) -> Value:
        if not expr:
            return None
        head = expr[0]
        value: Value = (
            (SYMBOL, file, head) if head.__class__ is int else self._ask(Resolver._head, file, head)
        )
        receiver = None
        for step in expr[1:]:
            if value is None:
                break
            after = self._ask(Resolver._step, value, step)
            if after == _RECEIVER:
                after = self._ask(Resolver._step, receiver, facts.INSTANCE) if receiver else None
            receiver, value = value, after
        return value

    def _head(self, file: int, head: tuple[Any, ...]) -> Value:
        tag, language, path = head[0], self._language(file), self._codebase.paths[file]
        if tag == facts.IMPORT:
            found = language.find_module(head[1], path, self._codebase)
            return (MODULE, found, language) if found else None
        if tag == facts.FREE:
            if language.explicit_exports:
                return None
            if found := language.prelude(head[1], path, self._codebase):
                return (MODULE, found, language)
            return self._top_level([path, *language.package(path, self._codebase)], head[1], skip=path)
        if tag == facts.STARRED:
            return self._starred(self._evaluate(file, head[1]), head[2], path)
        if tag == FUNCTION:
            return (FUNCTION, file, *head[1:])
        values = [self._evaluate(file, expr) for expr in head[1:]]
        if tag == facts.FIRST:
            return next(filter(None, values), None)
        return values[0] if len(set(values)) == 1 else None

    def _meaning(self, value: Value) -> Value:
        """What a variable, property or alias holds. Any other value is itself."""
        if value and value[0] == SYMBOL and (shape := self._shape(value)).kind in _STANDS_FOR_VALUE:
            return self._ask(Resolver._held, value[1], shape.value)  # type: ignore[no-any-return]
        return value

    def _held(self, file: int, expr: Expr | None) -> Value:
        return self._meaning(self._evaluate(file, expr))

    def _callee(self, value: Value) -> Value:
        """What a call reaches: a variable that only renames something stands for that thing."""
        if value and value[0] == MODULE:
            value = self._whole(value)
        if value and value[0] == SYMBOL:
            shape = self._shape(value)
            renames = shape.value and facts.OPERATORS.isdisjoint(shape.value)
            if renames and shape.kind in ("variable", "constant"):
                meaning = self._meaning(value)
                return value if meaning and meaning[0] == FUNCTION else meaning
        return value

    def _whole(self, module: tuple[Any, ...]) -> Value:
        file = self._codebase.ids.get(module[1])
        whole = self._codebase.entry(file, TOP, facts.WHOLE) if file else None
        return self._ask(Resolver._evaluate, file, whole) if whole else None

    def _step(self, start: tuple[Any, ...], step: str | int) -> Value:
        if step == facts.GENERIC:
            return start if start[0] == SYMBOL and self._shape(start).kind not in VALUE_KINDS else None
        if step == facts.INSTANCE and start[0] == SYMBOL:
            shape = self._shape(start)
            if shape.twin and shape.kind not in TYPE_KINDS:
                start = (SYMBOL, start[1], shape.twin)
        value = self._meaning(start)
        if value is None:
            return None
        if step in (MANY, LATER):
            return (step, value)
        if step == facts.AWAIT:
            return value[1] if value[0] == LATER else value
        if step == facts.ELEMENT:
            return value[1] if value[0] == MANY else None
        if isinstance(step, str) and step not in facts.OPERATORS and step != facts.SUPER:
            return self._member(value, step)
        if value[0] == MODULE:
            whole = self._whole(value)
            return self._ask(Resolver._step, whole, step) if whole else None
        if value[0] == FUNCTION:
            position = step + 3 if isinstance(step, int) else 2
            if step == facts.CALL or isinstance(step, int):
                return self._evaluate(value[1], value[position]) if position < len(value) else None
        if value[0] != SYMBOL:
            return value if step == facts.INSTANCE and value[0] != BASES else None
        return self._symbol_step(value, step)

    def _symbol_step(self, value: tuple[Any, ...], step: str | int) -> Value:
        shape, (_, file, key) = self._shape(value), value
        if isinstance(step, int):
            if shape.kind == "class":
                constructor = self._member(value, self._language(file).constructor)
                return self._ask(Resolver._step, constructor, step) if constructor else None
            return self._evaluate(file, shape.parameters[step]) if step < len(shape.parameters) else None
        if shape.kind in TYPE_KINDS or shape.kind == "object":
            return (BASES if step == facts.SUPER else OBJECT, file, key)
        if step == facts.CALL:
            return shape.value if shape.value == _RECEIVER else self._evaluate(file, shape.value)
        return (OBJECT, file, key) if step == facts.INSTANCE else None

    def _member(self, value: tuple[Any, ...], name: str) -> Value:
        if value[0] == MODULE:
            return self._module_member(value, name)
        if value[0] not in (SYMBOL, OBJECT, BASES):
            return None
        if self._language(value[1]).extenders:
            return self._nearest_member((SYMBOL, value[1], value[2]), name)
        for ancestor in self._ask(Resolver._lineage, value[1], value[2])[value[0] == BASES :]:
            if ancestor[0] != SYMBOL:
                return None  # A base from outside the project may define the name.
            _, file, key = ancestor
            if (expr := self._codebase.entry(file, key, name, _ABSENT)) is not _ABSENT:
                return self._evaluate(file, expr)
            if self._language(file).outside_methods:
                found: Value = self._ask(Resolver._outside_member, ancestor, name)
                if found is not _ABSENT:
                    return found
        return None

    def _nearest_member(self, symbol: tuple[Any, ...], name: str) -> Value:
        """A type's own member, else its traits', else that of the nearest base. A tie is unknown."""
        level, seen, codebase = [symbol], {symbol}, self._codebase
        while level:
            found, bases = set(), []
            for ancestor in level:
                if (expr := codebase.entry(ancestor[1], ancestor[2], name, _ABSENT)) is not _ABSENT:
                    found.add(self._evaluate(ancestor[1], expr))
                elif not name.startswith("."):
                    own, for_traits, above = self._ask(Resolver._extensions, *ancestor[1:])
                    found.update(own.get(name) or for_traits.get(name, ()))
                    bases += above
            if found or None in bases:  # A base from outside the project may define the name.
                return found.pop() if len(found) == 1 else None
            level = [base for base in dict.fromkeys(bases) if base not in seen]
            seen.update(level)
        return None

    def _extensions(self, home: int, type_key: int) -> tuple[dict[str, Any], dict[str, Any], list[Value]]:
        """The members that a type is given elsewhere, those that it is given for a trait, and its bases."""
        symbol = (SYMBOL, home, type_key)
        codebase, shape, language = self._codebase, self._shape(symbol), self._language(symbol[1])
        own: dict[str, Any] = {}
        for_traits: dict[str, Any] = {}
        bases = [self._type(home, e) for e in shape.bases if _base_name(e) not in language.empty_bases]
        for path in language.extenders(codebase.paths[symbol[1]], codebase) if language.extenders else ():
            file = codebase.ids[path]
            for owner, trait, members in codebase.entry(file, TOP, facts.EXTENSION + shape.name, ()):
                if self._type(file, owner) == symbol:
                    for name, key in members:
                        (for_traits if trait else own).setdefault(name, []).append((SYMBOL, file, key))
                    bases += filter(None, [self._type(file, trait)])
        return own, for_traits, bases

    def _type(self, file: int, expr: Expr | None) -> Value:
        value = self._held(file, expr)
        return (SYMBOL, *value[1:]) if value and value[0] in (SYMBOL, OBJECT) else None

    def _outside_member(self, symbol: tuple[Any, ...], name: str) -> Value:
        codebase, file = self._codebase, symbol[1]
        path, outside = codebase.paths[file], f"{self._shape(symbol).name}.{name}"
        for other in (path, *self._language(file).package(path, codebase)):
            if expr := codebase.entry(codebase.ids[other], TOP, outside):
                return self._evaluate(codebase.ids[other], expr)
        return _ABSENT  # type: ignore[no-any-return]

    def _lineage(self, file: int, key: int) -> list[tuple[Any, ...]]:
        """A type and its ancestors, each after all that derive from it."""
        order: list[tuple[Any, ...]] = [(SYMBOL, file, key)]
        for expr in self._shape(order[0]).bases:
            base = self._meaning(self._evaluate(file, expr))
            if base and base[0] == MODULE:
                base = self._whole(base)
            if base and base[0] in (SYMBOL, OBJECT):
                order += self._ask(Resolver._lineage, base[1], base[2])
            else:
                name = _base_name(expr)
                if name not in self._language(file).empty_bases:
                    order.append(("outside", name))
        return list(dict.fromkeys(reversed(order)))[::-1]

    def _module_member(self, module: tuple[Any, ...], name: str) -> Value:
        codebase, (_, path, language) = self._codebase, module
        file = codebase.ids.get(path)
        expr = codebase.entry(file, TOP, name, _ABSENT) if file else _ABSENT
        # A package that imports its own submodule binds the name to that.
        is_own = file and expr and expr[1:] == (name,) and self._evaluate(file, expr[:1]) == module
        if file and expr is not _ABSENT and not is_own:
            return self._evaluate(file, expr)
        if inside := language.submodule(path, name, codebase):
            return (MODULE, inside, language)
        if whole := self._whole(module):
            return whole if name == "default" else self._ask(Resolver._step, whole, name)
        if name == "default" and language.explicit_exports:
            return None
        return self._top_level([path] if file else list(language.package(path, codebase)), name, skip=path)

    def _starred(self, module: Value, name: str, importer: str) -> Value:
        if module and module[0] == MODULE:
            return self._top_level([module[1]], name, skip="", importer=importer)
        if not module or (
            module[0] == SYMBOL and name in self._codebase.entry(module[1], module[2], facts.PRIVATE, ())
        ):
            return None
        return self._step(module, name)

    def _hidden(self, file: int, importer: str) -> tuple[Any, ...]:
        """The names and star imports of a file that do not reach `importer`."""
        codebase = self._codebase
        private: tuple[Any, ...] = codebase.lasting_entry(file, TOP, facts.PRIVATE) or ()
        return (
            ()
            if private and self._language(file).is_inside(importer, codebase.paths[file], codebase)
            else private
        )

    def _top_level(self, paths: list[str], name: str, *, skip: str, importer: str = "") -> Value:
        """A name from any of these files but `skip`, or from their star imports, if all agree on it."""
        codebase, found = self._codebase, set()
        pending, seen = list(paths), set(paths)
        for path in pending:
            file = codebase.ids[path]
            hidden = () if path == skip else self._hidden(file, importer or skip)
            if name in hidden:
                continue
            if path != skip:
                public = codebase.lasting_entry(file, TOP, facts.PUBLIC)
                if public is not None and name not in public:
                    continue
                if (expr := codebase.entry(file, TOP, name, _ABSENT)) is not _ABSENT:
                    found.add(self._evaluate(file, expr))
                    continue
            for star in codebase.lasting_entry(file, TOP, STARS) or ():
                module = None if star in hidden else self._evaluate(file, star)
                if module and module[0] == MODULE:
                    files = (
                        [module[1]] if module[1] in codebase.ids else module[2].package(module[1], codebase)
                    )
                    pending += [other for other in files if other not in seen]
                    seen.update(files)
        return found.pop() if len(found) == 1 else None
