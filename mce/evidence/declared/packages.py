"""The dependencies, runtimes and own version that a manifest or version file declares, by its text alone."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from typing import Any

from mce.decoding import from_commented_json, from_toml, table_at
from mce.evidence.declared.files import Facts

OWN_VERSION = "<version>"
OWN_NAME = "<name>"

Pairs = Iterator[tuple[str, str]]
"""Names, each with its version or range as the file writes it. That is empty if the file gives none."""

_REQUIREMENT = re.compile(r"\s*+([A-Za-z][\w.-]*+)(?:\[[^\]]*+\])? *+\(?([<>=~!][^;#)\\]*+|(?=[;#@]|$))")
_IMAGE = re.compile(
    r"""(?im)^[ \t-]*+(?:FROM|image:) ++(?:--\S++ )?["']?(?:[\w.-]++/)*+([\w-]++):v?([\d.]++)"""
)


def _table(table: dict[str, Any]) -> Pairs:
    for name, value in table.items():
        version = value.get("version", "") if isinstance(value, dict) else value
        for each in version if isinstance(version, list) else [version]:
            yield name, each if isinstance(each, str) else ""


def _own(table: dict[str, Any]) -> Pairs:
    for key, label in (("name", OWN_NAME), ("version", OWN_VERSION)):
        if isinstance(table.get(key), str):
            yield label, table[key]


def _json(text: str) -> Pairs:
    data = table_at(from_commented_json(text.encode()))
    yield from _own(data)
    for key in data:
        if key.lower().endswith("dependencies") or key in ("engines", "volta", "require", "require-dev"):
            yield from _table(table_at(data, key))
    yield from _table(table_at(data, "workspaces", "catalog") | table_at(data, "catalog"))
    yield from re.findall(r"^(\w+)@([\d.]+)", str(data.get("packageManager", "")))


def _requirements(lines: Any) -> Pairs:
    for line in lines if isinstance(lines, list) else ():
        if isinstance(line, str) and (match := _REQUIREMENT.match(line)):
            yield match[1], match[2].strip()


def _toml(text: str) -> Pairs:
    """pyproject.toml, Pipfile, Cargo.toml and the version files of mise and rustup."""
    data = from_toml(text.encode())
    project, poetry = table_at(data, "project"), table_at(data, "tool", "poetry")
    workspace = table_at(data, "workspace")
    for package in (project, poetry, table_at(data, "package"), table_at(workspace, "package")):
        yield from _own(package)
        for key, name, sign in (("requires-python", "python", ""), ("rust-version", "rust", ">=")):
            if isinstance(package.get(key), str):
                yield name, sign + package[key]
    for lines in (
        project.get("dependencies"),
        table_at(data, "build-system").get("requires"),
        table_at(data, "tool", "uv").get("dev-dependencies"),
        *table_at(project, "optional-dependencies").values(),
        *table_at(data, "dependency-groups").values(),
    ):
        yield from _requirements(lines)
    groups = (*table_at(poetry, "group").values(), *table_at(data, "target").values())
    for owner in (data, poetry, workspace, *groups):
        for key in table_at(owner):
            if key.endswith(("dependencies", "packages")) or key == "tools":
                yield from _table(table_at(owner, key))
    if channel := table_at(data, "toolchain").get("channel"):
        yield "rust", str(channel)


def _catalog(text: str) -> Pairs:
    """Gradle's catalog names its versions freely, as `kotlin` or `kotlinVersion`."""
    for name, version in _table(table_at(from_toml(text.encode()), "versions")):
        yield re.sub(r"(?i)[-_.]?version$", "", name), version


def _go(text: str) -> Pairs:
    yield from (("go", f">={version}") for version in re.findall(r"(?m)^go ([\d.]+)", text))
    yield from re.findall(r"(?m)^toolchain (go)([\d.]+)", text)
    yield from re.findall(r"(?m)^(?:require |[ \t]++)([\w.-]++/\S++) v(\S+)", text)


def _gemfile(text: str) -> Pairs:
    yield from re.findall(r"""(?m)^(ruby) +["']([^"'\n]+)""", text)
    gem = r"""(?:\bgem|_dependency)[ (]++["']([\w.-]++)["'](?:, *+["']([^"'\n]++))?"""
    yield from re.findall(gem, text)


def _gradle(text: str) -> Pairs:
    yield from re.findall(r"""["'][\w.-]++:([\w.-]++)(?::([^"'\s]++))?["']""", text)
    for call, name, version in re.findall(
        r"""\b(id|kotlin)[ (]++["']([\w.-]++)["']\)? version ["']([\d.]+)""", text
    ):
        yield "kotlin" if call == "kotlin" or ".kotlin." in name else name, version
    java = r"(?:LanguageVersion\.of\(|jvmToolchain\(|VERSION_(?:1_)?|sourceCompatibility = .)(\d+)"
    yield from (("java", version) for version in re.findall(java, text))
    yield from re.findall(r"\b((?:min|target|compile)Sdk)(?:Version)?[ =(]++(\d+)", text)
    yield from ((OWN_VERSION, each) for each in re.findall(r"""(?m)^version *= *["']([\d.]+)""", text))


def _maven(text: str) -> Pairs:
    yield from re.findall(r"<artifactId>([\w.-]++)</artifactId>(?:\s*+<version>([^<]++))?", text)
    yield from re.findall(r"<([\w.-]{1,60})\.version>([^<]++)", text)
    yield from (("java", each) for each in re.findall(r"<maven\.compiler\.(?:source|release)>(\d+)", text))


def _pubspec(text: str) -> Pairs:
    yield from ((OWN_VERSION, each) for each in re.findall(r"(?m)^version: *([\d.]+)", text))
    for body in re.findall(r"(?m)^(?:\w*dependencies|environment|catalog):.*((?:\n(?:[ #].*)?)*+)", text):
        for name, version in re.findall(r"""(?m)^  ["']?([\w@/.-]++)["']?: *+["']?([^"'#\n]*)""", body):
            yield "dart" if name == "sdk" else name, version.strip()


def _dotnet(text: str) -> Pairs:
    yield from re.findall(r'<Package(?:Reference|Version) Include="([\w.-]++)"(?: Version="([^"]++))?', text)
    yield from ((".NET", each) for each in re.findall(r"[>;]net(\d+\.\d+)", text))


def _workflow(text: str) -> Pairs:
    for name, values in re.findall(r"(?im)^[ \t-]*+([a-z]++)[-_]version: *+([^#\n]*)", text):
        yield from ((name.lower(), version) for version in re.findall(r"(?<![\w.])\d[\d.]*", values))


def _only(name: str) -> Callable[[str], Pairs]:
    """A reader for a file that holds one version and nothing else."""
    return lambda text: ((name, each) for each in re.findall(r"\A\s*+(?:v|[a-z]+-)?(\d[\d.]*)", text))


def _matches(pattern: str | re.Pattern[str]) -> Callable[[str], Pairs]:
    return lambda text: iter(re.findall(pattern, text))


# The files that list dependencies, by globs for their names.
_MANIFESTS: dict[str, Callable[[str], Pairs]] = {
    "package.json composer.json": _json,
    "pyproject.toml Pipfile Cargo.toml": _toml,
    "requirements*.txt *-requirements.txt": lambda text: _requirements(text.split("\n")),
    "go.mod": _go,
    "Gemfile *.gemspec": _gemfile,
    "build.gradle build.gradle.kts": _gradle,
    "libs.versions.toml": _catalog,
    "pom.xml": _maven,
    "pubspec.yaml pnpm-workspace.yaml": _pubspec,
    "*.csproj Directory.*.props": _dotnet,
}
# The files that only pin versions.
_PINS: dict[str, Callable[[str], Pairs]] = {
    "mise.toml .mise.toml rust-toolchain.toml": _toml,
    ".tool-versions": _matches(r"(?m)^([\w-]++) ++(?:[a-z]++-)?(\d[\d.]*)"),
    ".nvmrc .node-version": _only("node"),
    **{f".{name}-version": _only(name) for name in ("python", "ruby", "java", "go", "bun", "terraform")},
    "rust-toolchain": _only("rust"),
    "VERSION version.txt": _only(OWN_VERSION),
    "gradle-wrapper.properties": _matches(r"/(gradle)-(\d[\d.]*)-"),
    "Dockerfile* *compose*.yml *compose*.yaml": _matches(_IMAGE),
}
_READERS = [
    (re.compile("|".join(map(translate, globs.split()))), reader)
    for globs, reader in (_MANIFESTS | _PINS).items()
]
_ANY_NAME = re.compile("|".join(names.pattern for names, _ in _READERS))
_MANIFEST_NAME = re.compile("|".join(map(translate, " ".join(_MANIFESTS).split())))


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST_NAME.match(path, path.rfind("/") + 1))


def declares_versions(path: str) -> bool:
    return path.startswith(".github/workflows/") or bool(_ANY_NAME.match(path, path.rfind("/") + 1))


def parse(path: str, text: str) -> Facts:
    """The versions under each name, as the file spells it."""
    reader = next((each for names, each in _READERS if names.match(posixpath.basename(path))), _workflow)
    facts: Facts = {}
    for name, version in reader(text):
        facts.setdefault(name, []).append(version)
    return facts
