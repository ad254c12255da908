"""What a manifest defines, by its text alone. Nothing is run or evaluated."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase, translate
from functools import cache
from typing import Any, NamedTuple

from mce.decoding import from_commented_json, from_toml, from_yaml, plain_text, table_at

MAX_BYTES = 1024 * 1024


@dataclass
class Manifest:
    tasks: dict[str, str] = field(default_factory=dict)
    """Each task's body, by name."""
    patterns: list[str] = field(default_factory=list)
    """Globs for other names that may work."""
    includes: list[str] = field(default_factory=list)
    is_open: bool = False
    """It computes some names, so a name that it never spelt out may work too."""
    package: str = ""
    problem: str = ""
    """Why it could not be read."""

    def may_define(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)


def _tasks(table: dict[str, Any]) -> dict[str, str]:
    tasks = {}
    for name, body in table.items():
        tasks[str(name)] = body if isinstance(body, str) else _abridged(body)
        aliases = (body.get("aliases") or body.get("alias")) if isinstance(body, dict) else None
        for alias in aliases if isinstance(aliases, list) else [aliases]:
            if isinstance(alias, str):
                tasks[alias] = ""
    return tasks


def _abridged(body: Any) -> str:
    """A task's body as short text. With YAML's aliases, a small file can expand to a huge value."""
    import reprlib

    short = reprlib.Repr()
    short.maxlevel, short.maxstring = 3, 200
    return short.repr(body)


def _json(path: str, text: str) -> Manifest:
    data = from_commented_json(text.encode())
    manifest = Manifest(_tasks(table_at(data, "scripts") | table_at(data, "tasks")))
    manifest.package = str(table_at(data).get("name", ""))
    for aliases in table_at(data, "scripts-aliases").values():
        manifest.patterns += map(str, aliases)
    return manifest


def _turbo(path: str, text: str) -> Manifest:
    """A task may be written for one package, as `web#build`."""
    data = from_commented_json(text.encode())
    tasks = table_at(data, "tasks") | table_at(data, "pipeline")
    return Manifest({name.rpartition("#")[2]: "" for name in tasks})


def _toml(path: str, text: str) -> Manifest:
    if path.endswith("pyproject.toml"):
        poe = table_at(from_toml(text.encode()), "tool", "poe")
        is_whole = not {"include", "include_script", "groups"} & poe.keys()
        return Manifest(_tasks(table_at(poe, "tasks")), [] if is_whole else ["*"])
    if as_file := _TASK_FILE.search(path):
        name = as_file[1].replace("/", ":").removesuffix(":_default")
        if name.endswith(".toml"):
            return Manifest(_tasks(from_toml(text.encode())))
        aliases = re.findall(
            r"[\w:-]+", " ".join(re.findall(r"(?im)^[^\w\n]++mise[^\w\n]++alias(?:es)?=(.*)", text))
        )
        return Manifest({re.sub(r"\.\w+$", "", name): text}, [name, *aliases])
    data = from_toml(text.encode())
    return Manifest(
        _tasks(table_at(data, "tasks")), ["*"] if "includes" in table_at(data, "task_config") else []
    )


def _taskfile(path: str, text: str) -> Manifest:
    import yaml

    try:
        data = from_yaml(text)
    except yaml.YAMLError as error:
        raise ValueError("it is not valid YAML") from error
    manifest = Manifest(_tasks(table_at(data, "tasks")))
    manifest.patterns = [name for name in manifest.tasks if "*" in name]
    for name, include in table_at(data, "includes").items():
        options = table_at(include)
        spaces = (name, *(options.get("aliases") or ()))
        manifest.patterns += ["*"] if options.get("flatten") else [f"{space}*" for space in spaces]
    return manifest


_BODY = r"(.*(?:\n+[ \t].*)*)"
_VARIABLE = re.compile(r"(?<!\$)\$++(?:\([^()]*\)|\{[^{}]*\}|\w)")
_COLON = "\0"  # Stands for an escaped colon, as in `test\:unit`, while the rules are read.
_RULE = re.compile(r"^ *+([^\s:=#][^:=#\n]*+)::?+(?!=)(.*(?:\n+\t.*)*)", re.M)


def _makefile(path: str, text: str) -> Manifest:
    text = text.replace("\\\n", " ")
    manifest = Manifest(is_open="$(eval" in text)
    phony = []
    plain = text.replace("\\:", _COLON)
    for _ in range(4):
        plain = _VARIABLE.sub("%", plain)
    for targets, body in _RULE.findall(plain):
        body = body.replace(_COLON, ":")
        for target in targets.replace(_COLON, ":").split():
            if target == ".PHONY":
                phony += body.split()
            elif not target.strip("%"):
                manifest.is_open = True
            elif "%" in target:
                manifest.patterns.append(re.sub("%+", "*", target))
            else:
                manifest.tasks[target] = manifest.tasks.get(target, "") + body
    if re.search(r"^(?:%|\.DEFAULT) *:", text, re.M):
        manifest.patterns.append("*")
    if manifest.is_open:  # A computed target may be any word that a variable holds.
        values = " ".join(_values(text))
        manifest.patterns += {*re.findall(r"[\w.-]+", values), *(name for name in phony if "%" not in name)}
    for line in re.findall(r"^ *[-s]?include +([^#\n]*)", plain, re.M):
        manifest.includes += [name for name in line.split() if not re.search(r"\.env|\.d$", name)]
    return manifest


def _values(text: str) -> list[str]:
    return [line for line in re.findall(r"^[^\t#\n].*", text, re.M) if "=" in line or line.startswith("$(")]


def _justfile(path: str, text: str) -> Manifest:
    recipe = rf"""^@?([A-Za-z_][\w-]*+)(?:"[^"\n]*"|'[^'\n]*'|[^:\n])*+:(?!=){_BODY}"""
    manifest = Manifest(dict(re.findall(recipe, text.replace("\\\n", " "), re.M)))
    manifest.tasks |= dict.fromkeys(re.findall(r"^alias +([\w-]+)", text, re.M), "")
    for module in re.findall(r"^mod\?? +([\w-]+)", text, re.M):
        manifest.patterns += [module, f"{module}::*"]
    manifest.includes = re.findall(r"""^import\?? +["']([^"'\n]+)""", text, re.M)
    manifest.is_open = "set fallback" in text
    return manifest


def _rakefile(path: str, text: str) -> Manifest:
    manifest = Manifest(is_open=True)
    spaces: list[tuple[int, str]] = []
    for indent, word, name in re.findall(r"""^( *)(namespace|task)[ (]+:?["']?([\w:-]*\w)""", text, re.M):
        spaces = [space for space in spaces if space[0] < len(indent)]
        if word == "namespace":
            spaces.append((len(indent), name))
        else:
            manifest.tasks[":".join([*(space for _, space in spaces), name])] = ""
    # A library can define tasks too, named after a word on its line or by convention.
    for line in re.findall(r"^.*(?:Task\.new|require|load_tasks|#\{).*", text, re.M):
        words = re.findall(r"[a-z_]+", line.lower())
        manifest.patterns += [f"*{word}" for word in words]
        if "Task.new" in line or "gem_tasks" in line or "load_tasks" in line:
            manifest.patterns += ["test*", "spec*", "rubocop*", "build", "install", "release", "db:*"]
    return manifest


class Family(NamedTuple):
    """The runners that read one sort of manifest, such as npm, Yarn and Bun."""

    runner: str
    """The words before a task's name."""
    main: str
    """The names of the files that a runner starts from, as globs."""
    parts: str
    """Globs for the files that those may draw on."""
    parse: Callable[[str, str], Manifest]

    @property
    def globs(self) -> list[str]:
        return f"{self.main} {self.parts}".split()


_TASK_FILE = re.compile(r"(?:^|/)\.?mise[-/]tasks/(.+)")
FAMILIES = {
    "npm": Family("npm run", "package.json deno.json deno.jsonc", "", _json),
    "composer": Family("composer run", "composer.json", "", _json),
    "make": Family("make", "Makefile makefile GNUmakefile", "*.mk *.make *.mak Makefile.*", _makefile),
    "just": Family("just", "justfile Justfile .justfile JUSTFILE", "*.just", _justfile),
    "task": Family("task", "[Tt]askfile.y*ml [Tt]askfile.dist.y*ml", "", _taskfile),
    "mise": Family(
        "mise run",
        "mise.toml .mise.toml",
        "mise.*.toml .mise.*.toml *mise/config*.toml *mise/conf.d/*.toml *mise-tasks/** *mise/tasks/**",
        _toml,
    ),
    "turbo": Family("turbo run", "turbo.json turbo.jsonc", "", _turbo),
    "rake": Family("rake", "Rakefile", "*.rake", _rakefile),
    "poe": Family("poe", "pyproject.toml", "", _toml),
}


def parse(family: str, path: str, content: bytes) -> Manifest:
    """A manifest that cannot be read may define anything."""
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
        # Bytes that are not UTF-8 are most likely in a comment, and the names can still be read.
        return FAMILIES[family].parse(path, plain_text(content, "replace")) if content else Manifest()
    except (ValueError, TypeError, RecursionError) as error:
        return Manifest(patterns=["*"], problem=str(error))


@cache
def _patterns(family: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    globs = FAMILIES[family].globs
    by_name = re.compile("|".join(translate(glob) for glob in globs if "/" not in glob))
    by_path = re.compile("|".join(translate(glob) for glob in globs if "/" in glob) or "$^")
    return by_name, by_path


def manifests_among(family: str, paths: Iterable[str]) -> list[str]:
    by_name, by_path = _patterns(family)
    return [path for path in paths if by_name.match(path, path.rfind("/") + 1) or by_path.match(path)]
