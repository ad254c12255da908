"""What manifests and settings files say: a task's body, a version, a key's value."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from mce.audit.evidence.clue import DIFFERS, HELPS, LONGEST_QUOTE, SETTLES, Clue, quote_anchor, quoted, shown
from mce.audit.evidence.scene import Scene
from mce.checks.declared.judged import source_of
from mce.checks.declared.settings import SECRET_NAME
from mce.evidence.declared.packages import is_manifest
from mce.evidence.declared.scripts import Scripts
from mce.evidence.declared.settings import Settings
from mce.evidence.declared.titles import title_key
from mce.evidence.declared.versions import Versions, agrees
from mce.memory.claims.commands import Call, calls_of
from mce.memory.claims.settings import PORT, Setting, settings_of
from mce.memory.claims.versions import Stated, versions_of
from mce.memory.document import Document, once_per_document
from mce.text.markup import one_line

_CHATTER = re.compile(r"^[ \t]*+@?(?:echo |printf |#|set -).*", re.MULTILINE)
_FEWEST_WORDS_TO_DESCRIBE = 2
_LIKENESS = 0.4
_PROGRAM = re.compile(r"(?m)(?:^|&&|;)\s*+([a-z]{3,}+)(?= |$)")
_NO_TOOLS = frozenset(
    "for then else done echo exit test set make find touch sleep export source node".split()
)
_RULE = r"(?m)^%s *:(.*(?:\n\t.*)*)"
_TITLE = re.compile(r"(?<![\w./-])(?:[A-Z]\w{2,}+(?:\.js)?(?![/.-]\w)|(?<=`)(?:@[\w-]++/|\w++-)[\w-]++(?=`))")


@once_per_document
def _calls(document: Document) -> list[Call]:
    return calls_of(document)


@once_per_document
def _versions(document: Document) -> list[Stated]:
    return list(versions_of(document, source_of(document)))


@once_per_document
def _settings(document: Document) -> list[Setting]:
    return list(settings_of(document, source_of(document)))


def of_tasks(scene: Scene) -> Iterator[Clue]:
    scripts = scene.workspace.shared(Scripts)
    tasks_on = Counter(scene.line_of(call[0]) for call in _calls(scene.document))
    for claim, request, _ in _calls(scene.document):
        if not (line := scene.line_of(claim)):
            continue
        files = scripts.files(request.family)
        paths = files.nearest(scene.document, files.homes.get(request.name, []))
        if place := request.folder or request.package:
            paths = [path for path in paths if place.strip("./").rpartition("/")[2] in path] or paths
        if not paths:
            if request.is_explicit and files.paths:
                alike = get_close_matches(request.name, list(files.homes), 2, _LIKENESS)
                others = f", but {' and '.join(alike)}" if alike else ""
                yield Clue(line, f"no task `{request.name}`{others}", DIFFERS, claim.ref)
            continue
        body = files.now(paths[0])[request.name][0]
        name = re.escape(request.name)
        if request.family == "make" and (rule := re.search(_RULE % name, files.text(paths[0]))):
            body = rule[1].replace("\\\n", " ")  # As written, with its variables.
        steps = "; ".join(filter(None, map(str.strip, _CHATTER.sub("", body).splitlines())))
        said = scene.text_of(line)
        is_described = len(re.findall(r"\w+", said.replace(claim.ref, ""))) >= _FEWEST_WORDS_TO_DESCRIBE
        text = f"{shown(scene.workspace, paths[0])}: {request.name}: {one_line(steps, LONGEST_QUOTE)}"
        # A line of `.PHONY` may start with the name too, so a line that defines it comes first.
        starts = (rf'(?:"{name}" ?:|^[ \t]*+{name} ?[:=])', rf"^[ \t]*+{name}(?= )")
        head = next(
            filter(None, (re.search(f"(?m){each}(.*)", files.text(paths[0])) for each in starts)), None
        )
        quote = head[0][: None if is_described else head.start(1) - head.start()] if head else ""
        anchor = quote_anchor(scene.workspace, paths[0], quote.strip().rstrip(","))
        is_news = steps and steps not in said
        worth = SETTLES if is_described else HELPS
        if is_described and tasks_on[line] == 1:
            bodies = {task: declared[0] for task, declared in files.now(paths[0]).items()}
            if tools := _tools_not_run(said.replace(claim.ref, ""), request.name, bodies):
                text, worth = f"{text} (it does not run {' or '.join(tools)})", DIFFERS
        yield Clue(line, text if is_news else "", worth, claim.ref, True, anchor)


def _tools_not_run(said: str, task: str, bodies: dict[str, str]) -> list[str]:
    """The programs that a line credits a task with, and that only other tasks run."""
    own = set(re.findall(r"[\w:.-]+", bodies[task].lower()))
    programs = {name: set(_PROGRAM.findall(body.lower())) for name, body in bodies.items()}
    if any(name in own - programs[task] for name in bodies if name != task):
        return []  # It may run them through another task.
    known = set().union(*programs.values()) - _NO_TOOLS
    words = dict.fromkeys(re.findall(r"\w+", said))
    return [word for word in words if word.lower() in known and word.lower() not in bodies[task].lower()]


def of_versions(scene: Scene) -> Iterator[Clue]:
    versions, document = scene.workspace.shared(Versions), scene.document
    for stated in _versions(document):
        line = document.line_of(stated.end - 1)
        if line not in scene.statement_at or not (subject := versions.subject(stated)):
            continue
        key, start = subject
        if not (declared := versions.declared(document, key)):
            continue
        right = [each for each in declared if agrees(stated.version, each[1])]
        path, value = (right or declared)[0]
        code = _line_with(versions.files.text(path), value, key)
        if right:
            quote = _as_far_as(code, value, stated.version)
            ref = document.text[start : stated.end]
            yield Clue(line, ref=ref, is_found=True, anchor=quote_anchor(scene.workspace, path, quote))
        else:
            yield Clue(line, quoted(scene.workspace, path, code or value), DIFFERS, stated.version)


def of_dependencies(scene: Scene) -> Iterator[Clue]:
    """Packages that a line names by their titles, with no version."""
    versions, document = scene.workspace.shared(Versions), scene.document
    with_version = {document.line_of(each.end - 1) for each in _versions(document)}
    for line in scene.lines.values():
        if line.kind == "fence" or line.number in with_version:
            continue
        for title in dict.fromkeys(_TITLE.findall(line.text)):
            key = title_key(title)
            if key in versions.homes and not versions.is_own(key):
                declared = (each for each in versions.declared(document, key) if is_manifest(each[0]))
                for path, value in islice(declared, 1):
                    code = _line_with(versions.files.text(path), value, key)
                    anchor = quote_anchor(scene.workspace, path, code.partition(value)[0].strip())
                    yield Clue(line.number, ref=title, is_found=True, anchor=anchor)


def of_settings(scene: Scene) -> Iterator[Clue]:
    settings, document = scene.workspace.shared(Settings), scene.document
    for setting in _settings(document):
        line = document.line_of(setting.start)
        if line not in scene.statement_at or SECRET_NAME.search(setting.key):
            continue
        declared = settings.declared(document, setting)
        right = [(path, value) for path, value, is_same in declared if is_same]
        if not declared or (setting.key == PORT and not right):
            continue
        path, value = right[0] if right else declared[0][:2]
        code = _line_with(settings.files.text(path), value, title_key(setting.key))
        anchor = quote_anchor(scene.workspace, path, code) if right else None
        if setting.block.kind == "fence" and path.rpartition("/")[2] not in setting.files:
            yield Clue(line, ref=setting.key, is_found=True, is_settled=True)  # Likely a sample.
        else:
            text = quoted(scene.workspace, path, code)
            yield Clue(line, text, HELPS if right else SETTLES, setting.key, bool(right), anchor)


def _line_with(text: str, value: str, key: str) -> str:
    """The line that gives a value: the one that also has the key, if any does."""
    lines = [line.strip().rstrip(",") for line in text.splitlines() if value in line]
    named = (line for line in lines if key in re.sub(r"[\W_]", "", line.lower()))
    return min(named, key=len, default=lines[0] if lines else "")


def _as_far_as(code: str, value: str, version: str) -> str:
    """The declaration up to the last digit that the line states, so that "React 18" outlives an update."""
    at = code.find(version, max(code.find(value), 0))
    return code[: at + len(version) + 1] if at >= 0 else code
