"""A shell command line as steps, each with a shape that stays the same when its arguments vary."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mce.learn.harmless import CUT, harmless
from mce.text.shell import (
    ARGUMENT,
    ASSIGNMENT,
    INTERPRETER,
    PROGRAM,
    SILENCING,
    STOPS,
    TOKEN,
    unwrapped,
    word_set,
)

_NAME = re.compile(r"[a-z][a-z0-9]*(?:[:_-][a-z][a-z0-9]*)*")
_BLOCKS = word_set("if for while until case function {")
_PACKAGERS = word_set("npm pnpm yarn bun")
# Looking around, moving around, and editing by shell. Our own commands are no evidence either.
_IDLE = word_set("""
    ls ll dir tree cat bat head tail less more nl tac grep egrep fgrep rg ag ack find fd locate wc file stat
    du df pwd cd pushd popd echo printf which whereis type command whoami id uname hostname date printenv ps
    top pgrep lsof ss netstat free diff cmp comm sort uniq cut tr awk sed jq yq column xxd od hexdump strings
    basename dirname realpath readlink test true false sleep wait exit clear history man help export set unset
    source . tee xargs read mkdir touch apply_patch sha256sum md5sum shasum mce""")
_READING = word_set("""
    status log logs diff show blame grep ls list view ps info inspect describe get version help why outdated
    ls-files ls-tree ls-remote rev-parse rev-list cat-file shortlog reflog merge-base show-ref for-each-ref
    check-ignore freeze images search checks tree env doc top""")
_GIT_LISTING = word_set("branch remote tag config")
_NO_SUBCOMMAND = word_set("""
    pytest mypy pyright tsc eslint prettier jest black isort flake8 pylint rm rmdir cp mv ln chmod chown tar
    zip unzip curl wget ssh scp rsync psql mysql sqlite3 kill pkill gofmt""")
_TASK_RUNNERS = word_set("make just task rake")
_TWO_LEVELS = word_set("gh glab aws az gcloud")
_GROUPS = word_set("run run-script compose pip mod stash worktree submodule migrate db")
_TAKES_VALUE = word_set("-C -c -f -n -p -w -R --file --filter --prefix --cwd --dir --namespace --context")


class Step(NamedTuple):
    shape: str
    """The program with its subcommand or script, such as `git commit`."""
    words: tuple[str, ...]
    """As typed, with their quotes, as far as they are harmless."""

    @property
    def text(self) -> str:
        return " ".join(self.words)


def steps_of(line: str, *, sure: bool = True) -> list[Step]:
    """The commands in `line` that do something. With `sure`, only those whose failure would fail the line."""
    if (line := harmless(line)).endswith(CUT):
        return []
    commands = _simple_commands(line)
    if any(words[0] in _BLOCKS for words, _ in commands):
        return []
    steps, folder = [], ""
    for words, hidden in commands:
        if words[0] == "cd":
            folder = " ".join(words[1:])
        elif not (sure and hidden) and (shape := _shape(words)):
            # A relative `cd` says where the command has to run; an absolute one, where the project was.
            there = ["cd", folder, "&&"] if re.match(r"(?:\./)?\w", folder) else []
            steps.append(Step(shape, (*there, *words)))
    return steps


def _simple_commands(line: str) -> list[tuple[list[str], bool]]:
    """Each command, and whether the line could succeed without it doing so."""
    commands: list[list[str]] = []
    hidden: set[int] = set()
    words: list[str] = []
    groups: list[int] = []
    # Where the latest command or group starts, and where its chain of `&&` does.
    unit = chain = settled = 0
    stop, exits, pipefail = "", False, False
    for token in (*TOKEN.findall(line), ";"):
        if token not in STOPS:
            if not SILENCING.fullmatch(token):
                words.append(token)
            continue
        if words:
            unit = len(commands)
            if stop in (";", "\n"):
                hidden.update(() if exits else range(settled, unit))
                chain = settled = unit
            if stop == "||":
                hidden.add(unit)
            if words[0] == "set":
                exits |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", word) for word in words)
                pipefail |= "pipefail" in words and "+o" not in words
                exits &= "+e" not in words
            commands.append(words)
            words, stop = [], ""
        if token == "(":
            groups.append(len(commands))
        elif token == ")":
            unit, stop = groups.pop() if groups else unit, ""
            chain, settled = min(chain, unit), min(settled, unit)
        elif not stop:  # A line may break after an operator.
            stop = token
            if token in ("||", "&") or (token == "|" and not pipefail):
                hidden.update(range(unit if token == "|" else chain, len(commands)))
    return [(words, at in hidden) for at, words in enumerate(commands)]


def _shape(words: list[str]) -> str:
    """Empty for a command that only looks."""
    if not (words := unwrapped(words)) or not PROGRAM.fullmatch(path := words[0].strip("\"'")):
        return ""
    name, rest = path.rpartition("/")[2], words[1:]
    if name in _IDLE or {"--help", "--version"}.intersection(rest) or rest in (["-h"], ["-V"]):
        return ""
    if INTERPRETER.fullmatch(name):
        if "-m" in rest[:2]:
            module = rest[rest.index("-m") + 1 :]
            return "" if module[:1] == ["json.tool"] else _shape(module)
        script = next((word for word in rest if word[0] != "-"), "")
        is_inline = {"-c", "-lc", "-e", "-p", "-"}.intersection(rest[:2]) or not re.search(r"[./]", script)
        return "" if is_inline else _shape([script, *rest[rest.index(script) + 1 :]])
    if name == "curl" and not any(re.match(r"-[XdFToO]|--(?:data|json|form|upl|req|out)", w) for w in rest):
        return ""
    bare = list(_operands(rest))
    if name == "manage.py" and bare:
        return f"{name} {bare[0]}"
    if "." in name or name in _NO_SUBCOMMAND or not bare or not _NAME.fullmatch(bare[0]):
        return "" if name == "git" or path.startswith("/tmp/") else name
    depth = 2 if name in _TWO_LEVELS or (bare[0] in _GROUPS and name not in _TASK_RUNNERS) else 1
    if bare[0] == "run" and name not in _PACKAGERS and name not in _TWO_LEVELS:
        depth = 1
    chosen = [word for word in bare[:depth] if _NAME.fullmatch(word)]
    if name not in _TASK_RUNNERS and chosen[-1] in _READING:
        return ""
    if name == "git" and (
        bare[:2] == ["remote", "show"] or (bare[0] in _GIT_LISTING and _only_lists(bare, rest))
    ):
        return ""
    if name in _PACKAGERS and len(chosen) == 2 and chosen[0].startswith("run"):
        chosen = chosen[1:]
    if name in ("ruff", "cargo") and bare[0] in ("format", "fmt") and "--check" in rest:
        chosen.append("--check")
    return " ".join([name, *chosen])


def _only_lists(bare: list[str], rest: list[str]) -> bool:
    """Whether `git branch`, `remote`, `tag` or `config` only shows something."""
    asks = {"-l", "--list", "--get", "--contains", "--merged"}.intersection(rest)
    needed_to_change = 3 if bare[0] == "config" else 2  # As in `config KEY VALUE` and `tag NAME`.
    return bool(asks) or len(bare) < needed_to_change


def _operands(words: list[str]) -> Iterator[str]:
    before = ""
    for word in words:
        if (
            (word[0] not in "-<>" or word == ARGUMENT)
            and before not in _TAKES_VALUE
            and not ASSIGNMENT.fullmatch(word)
        ):
            yield word
        before = word


def template(examples: Sequence[Step]) -> str:
    """The plainest example, with `ARGUMENT` for each argument that the others do not share."""
    plainest = min(examples, key=lambda step: len(step.words))
    shared = set(plainest.words).intersection(*(step.words for step in examples))
    names = plainest.shape.split()
    start = next((at for at, word in enumerate(plainest.words) if word.rpartition("/")[2] == names[0]), 0)
    out: list[str] = []
    for at, word in enumerate(plainest.words):
        key, equals, _ = word.partition("=")
        is_fixed = out != ["cd"] and (at <= start or word in names or word[0] == "-")
        if word not in shared and equals and re.fullmatch(r"[\w-]+", key):
            word = f"{key}={ARGUMENT}"
        elif not (word in shared or is_fixed):
            word = ARGUMENT
        if word != ARGUMENT or out[-1:] != [ARGUMENT]:
            out.append(word)
    # In a subshell, so that the next step starts where this one did.
    return f"({' '.join(out)})" if out[0] == "cd" else " ".join(out)
