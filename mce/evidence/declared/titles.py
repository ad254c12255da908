"""Matching what prose calls a package ("Next.js", "Spring Boot") with what its registry does."""

import re
from functools import lru_cache

_SAME = {
    "golang": "go",
    "jdk": "java",
    "openjdk": "java",
    "eclipsetemurin": "java",
    "postgresql": "postgres",
    "mongodb": "mongo",
    "dotnet": "net",
    "reactquery": "tanstackquery",
    "msrv": "rust",
    "orgspringframeworkboot": "springboot",
    "springbootstarterparent": "springboot",
    "comandroidapplication": "agp",
}
_ENDING = re.compile(r"(?<=\w{3})(?:js|css|orm|sdk)$")
# In `@angular/core` or `laravel/framework`, the owner is the title.
_MAIN_PARTS = frozenset({"core", "framework", "client", "server", "sdk", "test", "cli"})


@lru_cache(maxsize=20_000)
def title_key(title: str) -> str:
    """Equal for all spellings of one title."""
    key = re.sub(r"[^a-z0-9]", "", title.lower())
    return _ENDING.sub("", _SAME.get(key, key))


@lru_cache(maxsize=20_000)
def title_keys(package: str) -> frozenset[str]:
    """The keys of the titles that a package goes by."""
    if package.startswith("<"):
        return frozenset()
    titles = [package]
    *owners, last = re.sub(r"/v\d+$", "", package).split("/")
    if owners and owners[0] != "@types":
        owner = owners[-1]
        if last in _MAIN_PARTS or title_key(last) == title_key(owner):
            titles.append(owner)
        elif "." in owners[0]:  # A Go module.
            titles += [last, owner + last]
        elif "-" in last:  # `@tanstack/react-query` is TanStack Query.
            titles.append(owner + last.rpartition("-")[2])
    return frozenset(filter(None, map(title_key, titles)))
