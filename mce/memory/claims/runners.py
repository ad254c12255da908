"""The command lines of task runners: which word names a task, and where it is looked up."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Request(NamedTuple):
    family: str
    """The kind of manifest that defines it."""
    name: str
    folder: str | None
    package: str | None
    is_explicit: bool
    """The word can only be a task: it is no program, built-in command or prose."""


class _Runner(NamedTuple):
    family: str
    verbs: str = ""
    """Words that come before a task's name."""
    builtins: str | None = ""
    """What the runner does by itself. None if a task needs a verb."""
    folder: str = ""
    package: str = ""
    switches: str = ""
    """Options that take no value. Any unknown option may change the meaning, and ends the reading."""


_MANAGING = (
    "add audit bin cache check config create dedupe deploy dlx doctor env exec fetch global help import info"
    " init install i licenses link list ls login logout node outdated pack patch prune publish rebuild remove"
    " rm root search set setup store unlink up update upgrade version view why workspace workspaces x"
)
RUNNERS = {
    "npm": _Runner("npm", "run run-script", None, "--prefix -C", "-w --workspace", "-s --silent"),
    "pnpm": _Runner("npm", "run", _MANAGING, "-C --dir", "-F --filter", "-s --silent -r --recursive -w"),
    "yarn": _Runner("npm", "run", f"{_MANAGING} constraints plugin", "--cwd", "workspace", "-s --silent"),
    "bun": _Runner("npm", "run", f"{_MANAGING} build test pm repl", "--cwd", "-F --filter", "--bun --silent"),
    "deno": _Runner("npm", "task", None, "--cwd", "-f --filter", "-q"),
    "composer": _Runner(
        "composer",
        "run run-script",
        f"{_MANAGING} archive bump clear-cache diagnose dump-autoload require show status validate",
        "-d --working-dir",
    ),
    "make": _Runner("make", folder="-C --directory", switches="-s -k -B -n -j --silent"),
    "just": _Runner("just"),
    "task": _Runner("task", folder="-d --dir", switches="-s -v -f -p -w"),
    "mise": _Runner("mise", "run r", None, "-C --cd"),
    "turbo": _Runner(
        "turbo",
        "run",
        f"{_MANAGING} boundaries completion daemon devtools docs gen generate query scan telemetry watch",
    ),
    "rake": _Runner("rake"),
    "poe": _Runner("poe", folder="-C"),
}
_NAME = re.compile(r"[A-Za-z_](?:[\w:.-]*\w)?")
_IDLE = re.compile(r"\w+=.*|-j\d+|\d+|\d?>.*")


def read_requests(words: list[str]) -> Iterator[tuple[int, Request]]:
    """The tasks that a command asks for, each with the index of its word."""
    program = words[0]
    runner = RUNNERS.get(program)
    if runner is None or "--if-present" in words:
        return
    places: dict[str, str] = {}
    names: list[int] = []
    has_verb = False
    rest = iter(enumerate(words[1:], 1))
    for index, word in rest:
        option, _, value = word.partition("=")
        if option in runner.folder.split() or option in runner.package.split():
            key = "folder" if option in runner.folder.split() else "package"
            places[key] = "*" if key in places else value or next(rest, (0, "*"))[1]
        elif word == "--":
            break
        elif word in runner.switches.split() or _IDLE.fullmatch(word):
            continue
        elif word.startswith("-"):
            if not names or program == "make":
                return
        elif not names and not has_verb and word in runner.verbs.split():
            has_verb = True
        else:
            names.append(index)
            if program not in ("make", "npm"):
                break  # The rest belongs to the task. These two take their own options anywhere.
    if not names or not _NAME.fullmatch(name := words[names[0]]):
        return
    if program == "npm" and name in ("test", "start"):
        has_verb = True
    if not has_verb and (runner.builtins is None or name in runner.builtins.split()):
        return
    # Yarn and Bun also run programs, Rake has the tasks of gems, and more words may be a sentence.
    is_explicit = program not in ("yarn", "bun", "rake") and (
        has_verb or ((program == "turbo" or not runner.verbs) and names[0] == len(words) - 1)
    )
    for index in names if program == "make" else names[:1]:
        if not _NAME.fullmatch(words[index]):
            return
        folder, package = places.get("folder"), places.get("package")
        yield index, Request(runner.family, words[index], folder, package, is_explicit)
