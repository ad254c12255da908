"""The table of languages. Each is a query file and a module here: `base.py` says what they hold."""

import functools
import importlib
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mce.index.languages.base import Language

# Name: file endings. The module of that name has `language(ending) -> Language`.
LANGUAGES = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".tsx", ".mts", ".cts"),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c", ".h"),
    "cpp": (".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"),
}
# These have a `DIALECT` instead (see `nominal/model.py`). Name: the languages whose declarations it can use.
NOMINAL = {"java": ("java",), "c": ("c", "cpp"), "cpp": ("c", "cpp")}
_BY_ENDING = {ending: name for name, endings in LANGUAGES.items() for ending in endings}
_TEST = re.compile(
    r"(?:^|/)(?:(?i:tests?|specs?|e2e|testdata)|__tests__|__mocks__|\w+[_-]tests)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|(?:[._-](?:test|spec)|[a-z0-9]Tests?)\.\w+$"
)


def _ending(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_name(path: str) -> str | None:
    """The language of the file at `path`, if we have a grammar for it."""
    return _BY_ENDING.get(_ending(path))


def is_test(path: str) -> bool:
    """Whether the path is that of a test, or of something kept among tests."""
    return bool(_TEST.search(path))


def language_of(path: str) -> "Language":
    """The rules for a file that `language_name` knows."""
    return _load(_ending(path))


@functools.cache
def _load(ending: str) -> "Language":
    language: Language = importlib.import_module(f"{__name__}.{_BY_ENDING[ending]}").language(ending)
    return language
