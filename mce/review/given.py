"""Reading the JSON that an agent hands in: its size, its shape, and a list of all that is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from mce.decoding import from_json
from mce.errors import MceError
from mce.text.markup import count, one_line

MAX_BYTES = 4 * 1024 * 1024
MAX_ITEMS = 1_000
MAX_TEXT = 20_000


class RefusedError(MceError):
    def __init__(self, errors: list[str]) -> None:
        lines = "".join(f"\n  {one_line(error, 600)}" for error in errors)
        super().__init__(f"nothing was added; {count(len(errors), 'error')}:{lines}")
        self.errors = errors


class Errors(list[str]):
    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        try:
            yield
        except MceError as error:
            self.extend(f"{where}: {each}" for each in getattr(error, "errors", [error]))

    def refuse(self) -> None:
        if self:
            raise RefusedError(self)


def read_given(file: BinaryIO, limit: int = MAX_BYTES, name: str = "the input") -> object:
    return parse(file.read(limit + 1), limit, name)


def parse(data: bytes, limit: int = MAX_BYTES, name: str = "the input") -> object:
    if len(data) > limit:
        raise MceError(f"{name} is larger than the limit of {limit >> 20} MiB")
    try:
        return from_json(data)
    except ValueError as error:
        raise MceError(f"{name} is not JSON: {error}", hint="`--help` shows its shape.") from None


def fields_of(
    item: object, shape: dict[str, type], needed: tuple[str, ...], errors: Errors, where: str = ""
) -> dict[str, Any]:
    """The fields of `item` that are as `shape` says. A null counts as left out."""
    names = {str: "a string", list: "a list", bool: "true or false", int: "a whole number"}
    prefix = where and f"{where}: "
    if not isinstance(item, dict):
        errors.append(f"{prefix}it must be an object with the keys {', '.join(shape)}")
        return {}
    good = {}
    errors += [f'{prefix}"{key}" is missing' for key in needed if item.get(key) is None]
    for key, value in item.items():
        if value is None:
            continue
        if key not in shape:
            errors.append(f'{prefix}"{key}" is no key here; the keys are {", ".join(shape)}')
        elif type(value) is not shape[key]:
            errors.append(f'{prefix}"{key}" must be {names[shape[key]]}')
        elif isinstance(value, str) and (len(value) > MAX_TEXT or "\0" in value):
            errors.append(f'{prefix}"{key}" must be at most {MAX_TEXT:,} characters, with no NUL')
        else:
            good[key] = value.encode(errors="replace").decode() if isinstance(value, str) else value
    return good
