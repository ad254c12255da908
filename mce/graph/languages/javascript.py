"""JavaScript, with JSX. TypeScript builds on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mce.graph import facts
from mce.graph.facts import CALL, IMPORT, INSTANCE, NOTHING, Expr
from mce.graph.languages import node_modules
from mce.graph.languages.base import MAX_STEPS, Language, Link, inner, text, then

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMES = {
    *("identifier", "type_identifier", "this", "property_identifier", "private_property_identifier"),
    *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
}
_WRAPPERS = {"parenthesized_expression", "non_null_expression", "satisfies_expression", "generic_type"}
_TYPE_WRAPPERS = {"type_annotation", "parenthesized_type", "constraint", "readonly_type"}
_GENERICS = {"Array": facts.MANY, "ReadonlyArray": facts.MANY, "Set": facts.MANY, "Promise": facts.LATER}
_TRAITS = {"static": "static", "async": "async", "get": "property", "set": "unbound"}
_MAX_TYPE_DEPTH = 8


def _module(source: Node | None) -> Expr | None:
    return ((IMPORT, text(source)[1:-1]),) if source and source.type == "string" else None


def _expression(node: Node | None, depth: int = 0) -> Expr | None:
    if node is None or depth > MAX_STEPS:
        return None
    kind, field, depth = node.type, node.child_by_field_name, depth + 1
    if kind in _NAMES:
        return (text(node),)
    if kind == "member_expression":
        owner, name = field("object"), text(field("property"))
        start = (facts.SUPER,) if owner and owner.type == "super" else _expression(owner, depth)
        return start if name == "prototype" else then(start, name)
    if kind == "call_expression":
        callee, arguments = field("function"), field("arguments")
        name = text(callee) if callee and not callee.named_child_count else ""
        if name in ("require", "import") and arguments and arguments.named_child_count:
            module = _module(arguments.named_child(0))
            return module if name == "require" else then(module, facts.LATER)
        return then(_expression(callee, depth), CALL)
    if kind == "new_expression":
        return then(_expression(field("constructor"), depth), INSTANCE)
    if kind == "super":
        return (facts.SUPER, "constructor")
    if kind in ("null", "undefined"):
        return NOTHING
    if kind == "nested_type_identifier":
        return tuple(text(node).split("."))
    if kind == "subscript_expression":
        return then(_expression(field("object"), depth), facts.ELEMENT)
    if kind == "assignment_expression":
        return _expression(field("right"), depth)
    if kind in ("ternary_expression", "binary_expression"):
        if kind == "binary_expression" and text(field("operator")) not in ("??", "||"):
            return None
        # Each choice doubles the work, so it uses up the depth faster.
        return _either([_expression(side, depth + 4) for side in inner(node)[-2:]])
    if not (parts := inner(node)):
        return None
    if kind == "as_expression":
        return _annotation(parts[1]) if len(parts) > 1 else _expression(parts[0], depth)
    if kind == "await_expression":
        return then(_expression(parts[0], depth), facts.AWAIT)
    return _expression(parts[0], depth) if kind in _WRAPPERS else None


def _either(values: list[Expr | None]) -> Expr | None:
    distinct = [value for value in dict.fromkeys(values) if value != NOTHING]
    if not distinct:
        return NOTHING
    return distinct[0] if len(distinct) == 1 else ((facts.ANY, *distinct),)


def _annotation(node: Node | None, depth: int = 0) -> Expr | None:
    if node is None or depth > _MAX_TYPE_DEPTH:
        return None
    kind, parts, depth = node.type, inner(node), depth + 1
    if kind in _TYPE_WRAPPERS and parts:
        return _annotation(parts[0], depth)
    if kind == "this_type":
        return (facts.RECEIVER,)
    if kind == "array_type":
        return then(_annotation(parts[0], depth), facts.MANY)
    if kind == "union_type":
        return _either([_annotation(part, depth) for part in parts])
    if kind == "function_type":
        listed = inner(node.child_by_field_name("parameters") or node)
        listed = [part for part in listed if text(part.child_by_field_name("pattern")) != "this"]
        types = (node.child_by_field_name("return_type"), *(p.child_by_field_name("type") for p in listed))
        return ((facts.FUNCTION, *(_annotation(part, depth) for part in types)),)
    if kind == "generic_type" and (arguments := inner(parts[-1])):
        if (name := text(parts[0])) in _GENERICS:
            return then(_annotation(arguments[0], depth), _GENERICS[name])
        if name in ("Partial", "Readonly", "Required", "NonNullable"):
            return _annotation(arguments[0], depth)
    if kind in ("type_identifier", "nested_type_identifier", "generic_type"):
        return then(_expression(node), INSTANCE)
    if kind == "type_query" and parts:
        return _expression(parts[0])
    return NOTHING if text(node) in ("null", "undefined", "void") else None


def _targets(node: Node, value: Expr | None) -> Iterator[tuple[Node, Expr | None]]:
    pending = [(node, value)]
    while pending:
        node, value = pending.pop()
        if node.type in _NAMES:
            yield node, value
        elif node.type == "object_pattern":
            for part in inner(node):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                target = part.child_by_field_name("value") or part
                pending.append((target, then(value, text(key)) if key.type in _NAMES else None))
        elif node.type in ("array_pattern", "rest_pattern"):
            pending += [(part, None) for part in inner(node)]
        elif node.type.endswith("assignment_pattern"):
            pending += [(part, value) for part in inner(node)[:1]]


def callback_parameter(node: Node) -> Expr | None:
    """A callback's parameter has the type that the function it is passed to declares."""
    parameter = node.parent if node.parent and node.parent.type.endswith("_parameter") else node
    holder = parameter.parent
    function = holder.parent if holder and holder.type == "formal_parameters" else holder
    if not (holder and function and (arguments := function.parent) and arguments.type == "arguments"):
        return None
    call = arguments.parent or arguments
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    if max(arguments.named_child_count, holder.named_child_count) > MAX_STEPS or function.is_error:
        return None
    position = (
        sum(other.end_byte <= parameter.start_byte for other in inner(holder)) if holder != function else 0
    )
    return then(_expression(callee), inner(arguments).index(function), position)


def _links(node: Node) -> Iterator[Link]:
    if node.type == "import_statement":
        yield from _imports(node)
    elif node.type == "export_statement":
        yield from _exports(node)
    elif node.type == "assignment_expression":
        yield from _commonjs_exports(node)
    elif module := _expression(node):
        yield Link(node, None, edge=module[:1])


def _imports(node: Node) -> Iterator[Link]:
    clause = inner(node)[0]
    module = _module(node.child_by_field_name("source") or clause.child_by_field_name("source"))
    if clause.type == "import_require_clause":
        yield Link(node, module, text(clause.named_child(0)), edge=module)
    elif clause.type != "import_clause":
        yield Link(node, None, edge=module)
    for part in inner(clause) if clause.type == "import_clause" else ():
        if part.type == "identifier":
            yield Link(part, then(module, "default"), text(part), edge=module)
        elif part.type == "namespace_import":
            yield Link(part, module, text(inner(part)[0]), edge=module)
        else:
            for item, name, alias in _specifiers(part):
                yield Link(item, then(module, name), alias, edge=then(module, name))


def _specifiers(clause: Node) -> Iterator[tuple[Node, str, str]]:
    for item in inner(clause):
        if name := text(item.child_by_field_name("name")):
            yield item, name, text(item.child_by_field_name("alias")) or name


def _exports(node: Node) -> Iterator[Link]:
    module, words = _module(node.child_by_field_name("source")), {child.type for child in node.children}
    if declaration := node.child_by_field_name("declaration"):
        if declaration.type == "ambient_declaration":
            declaration = inner(declaration)[0]
        variables = [part for part in inner(declaration) if part.type == "variable_declarator"]
        declared = variables or [declaration]
        for pattern in filter(None, (part.child_by_field_name("name") for part in declared)):
            for name, _ in _targets(pattern, None):
                yield Link(node, (text(name),), exported="default" if "default" in words else text(name))
    elif "default" in words or "=" in words:
        exported = "default" if "default" in words else facts.WHOLE
        yield Link(node, _expression(inner(node)[-1]), exported=exported)
    elif "*" in words:
        yield Link(node, module, exported=facts.STARS, edge=module)
    for part in inner(node):
        if part.type == "namespace_export":
            yield Link(part, module, exported=text(part.children[-1]), edge=module)
        elif part.type == "export_clause":
            for item, written, alias in _specifiers(part):
                value = (*module, written) if module else (written,)
                yield Link(item, value, exported=alias, edge=module and value)


def _commonjs_exports(node: Node) -> Iterator[Link]:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    place = text(left).removeprefix("module.").split(".")
    if not right or place[0] != "exports" or len(place) > 2:
        return
    if len(place) == 2:
        is_function = right.type in ("function_expression", "arrow_function")
        yield Link(node, (place[1],) if is_function else _expression(right), exported=place[1])
    elif right.type == "object":
        for part in inner(right):
            key = part.child_by_field_name("key") or part.child_by_field_name("name") or part
            if key.type in _NAMES:
                yield Link(part, _expression(part.child_by_field_name("value") or key), exported=text(key))
    else:
        name = right.child_by_field_name("name") if right.type in ("class", "function_expression") else None
        yield Link(node, _expression(name or right), exported=facts.WHOLE)


def _is_namespace(literal: Node) -> bool:
    """Whether an object is a top-level constant's value, or the module's."""
    holder = literal.parent or literal
    if holder.type == "assignment_expression":
        return text(holder.child_by_field_name("left")) == "module.exports"
    place = holder.parent.parent if holder.type == "variable_declarator" and holder.parent else None
    return bool(place and place.type in ("program", "export_statement"))


def _traits(node: Node) -> list[str]:
    function = node.child_by_field_name("value") or node
    traits = [
        _TRAITS[child.type] for child in (*node.children, *function.children[:1]) if child.type in _TRAITS
    ]
    if (holder := node.parent) and holder.type == "object" and not _is_namespace(holder):
        traits += ["unbound", "plain"]
    return [*traits, "declaration"] if node.type.endswith("_signature") else traits


def _grammar() -> object:
    import tree_sitter_javascript

    return tree_sitter_javascript.language()


def language(ending: str) -> Language:
    return Language(
        grammar=_grammar,
        queries=("ecmascript.scm", "javascript.scm", "jsx.scm"),
        expression=_expression,
        annotation=_annotation,
        targets=_targets,
        links=_links,
        find_module=node_modules.find_module,
        traits=_traits,
        this="this",
        constructor="constructor",
        explicit_exports=True,
    )
