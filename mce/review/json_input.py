"""Reading the JSON that an agent hands in: its size, its shape, and a list of all that is wrong with it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, BinaryIO, TypeVar

import msgspec
from msgspec import Meta, inspect

from mce.decoding import from_json
from mce.errors import MceError
from mce.text.markup import count, one_line

MAX_BYTES = 4 * 1024 * 1024
MAX_ITEMS = 1_000
MAX_TEXT = 20_000

Text = Annotated[str, Meta(max_length=MAX_TEXT, pattern=r"^[^\u0000]*$")]
Confidence = Annotated[int, Meta(ge=1, le=5)]


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A JSON object that we take in. Its fields' types give both the checks and the published schema."""


S = TypeVar("S", bound=Shape)


class RefusedError(MceError):
    def __init__(self, errors: list[str], outcome: str = "nothing was added") -> None:
        lines = "".join(f"\n  {one_line(error, 600)}" for error in errors)
        super().__init__(f"{outcome}; {count(len(errors), 'error')}:{lines}")
        self.errors = errors


class Errors(list[str]):
    """Collects errors, so that whoever wrote the input can mend them all at once."""

    @contextmanager
    def at(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except MceError as error:
            causes = error.errors if isinstance(error, RefusedError) else [str(error)]
            self.extend(f"{where}: {cause}" if where else cause for cause in causes)

    def refuse(self) -> None:
        if self:
            raise RefusedError(self)


def read_json(file: BinaryIO, limit: int = MAX_BYTES, name: str = "the input") -> object:
    return parse(file.read(limit + 1), limit, name)


def parse(data: bytes, limit: int = MAX_BYTES, name: str = "the input") -> object:
    if len(data) > limit:
        raise MceError(f"{name} is larger than the limit of {limit >> 20} MiB")
    try:
        return from_json(data)
    except ValueError as error:
        raise MceError(f"{name} is not JSON: {error}", hint="`--help` shows its shape.") from None


@cache
def fields_of(shape: type[Shape]) -> dict[str, msgspec.structs.FieldInfo]:
    return {each.name: each for each in msgspec.structs.fields(shape)}


def convert(item: object, shape: type[S], besides: Collection[str] = ()) -> S:
    """`item` as a `shape`. A null counts as left out, and the keys in `besides` are the caller's to read.

    msgspec stops at the first error, so each field is converted alone.
    """
    fields, errors = fields_of(shape), Errors()
    keys = list(dict.fromkeys([*besides, *fields]))
    if not isinstance(item, dict):
        raise RefusedError([f"it must be an object with the keys {', '.join(keys)}"])
    present = {key: value for key, value in item.items() if value is not None}
    errors += [f'"{key}" is missing' for key, each in fields.items() if each.required and key not in present]
    values: dict[str, Any] = {}
    for key, value in present.items():
        if key in fields:
            with errors.at():
                values[key] = convert_field(key, value, fields[key].type)
        elif key not in keys and shape.__struct_config__.forbid_unknown_fields:
            errors.append(f'"{key}" is no key here; the keys are {", ".join(keys)}')
    errors.refuse()
    return shape(**values)


def convert_field(key: str, value: object, annotation: Any) -> Any:
    if value is None:
        raise MceError(f'"{key}" is missing')
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # JSON can spell half of a character.
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        raise MceError(f'"{key}" must be {_in_words(inspect.type_info(annotation))}') from None


def _in_words(wanted: inspect.Type) -> str:
    match wanted:
        case inspect.Metadata(type=inner):
            return _in_words(inner)
        case inspect.UnionType(types=types):
            return ", or ".join(_in_words(each) for each in types if not isinstance(each, inspect.NoneType))
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.StrType(max_length=int(most)):
            return f"a string of at most {most:,} characters, with no NUL"
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least} to {most}"
        case inspect.IntType():
            return "a whole number"
        case inspect.FloatType(ge=least_fraction, le=greatest_fraction):
            return f"a fraction from {least_fraction} to {greatest_fraction}"
        case inspect.BoolType():
            return "true or false"
        case inspect.ListType(min_length=int(least), max_length=int(most)):
            return f"a list of {least} to {most:,} items"
        case inspect.ListType(max_length=int(most)):
            return f"a list, up to the limit of {most:,} items"
        case inspect.ListType():
            return "a list"
    raise NotImplementedError(f"there are no words for {wanted}")
