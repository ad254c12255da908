"""Finding the instruction files that the hosts load for a project, and what those import."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mce.files import glob_within
from mce.hosts import HOSTS, LOWER_NAMES, hosts_that_read
from mce.hosts.host import LOADINGS, Host, Loading, PassedOver
from mce.memory.document import Document, Unreadable, read_document
from mce.memory.found import PROSE_SUFFIXES, Found, matching
from mce.memory.layout import Layout, survey
from mce.memory.own_output import is_own_name, is_own_output
from mce.memory.playbooks import Playbooks, skill_around
from mce.project import Project

MAX_IMPORT_DEPTH = 4

_IMPORT = re.compile(r"(?<![^\s\ufeff])@((?:\\ |[^\s`\0])+)")


def find_instructions(
    project: Project,
    passed_over: list[PassedOver],
    extra: tuple[Path, ...] = (),
    include: Sequence[str] = (),
    installed: list[PassedOver] | None = None,
) -> list[Document | Unreadable]:
    """Read each instruction file once, under its real path.

    `extra` are files that the user named, and `include` the patterns of the settings. The third-party
    playbooks that are left out are added to `installed`.
    """
    named = [Path(os.path.realpath(path)) for path in extra]
    included = list(_included(project, include, passed_over))
    layout = survey(project)
    playbooks = Playbooks(project, layout, passed_over, wanted={*named, *(found.path for found in included)})
    if installed is not None:
        installed += playbooks.installed
    # A playbook may lie among rules, as Cline's workflows do, or be named like them.
    rules = (found for found in _in_project(project, layout, passed_over) if not playbooks.holds(found.path))
    reader = _Reader(project, passed_over, named)
    reader.read([*(Found(path, "given") for path in named), *rules, *_above(project), *_in_home()])
    reader.read([*playbooks.own, *included])
    return list(reader.documents.values())


class _Reader:
    """Reads files and what they import."""

    def __init__(self, project: Project, passed_over: list[PassedOver], named: list[Path]) -> None:
        self._project, self._passed_over, self._named = project, passed_over, named
        self._state_dir = project.state_dir
        self.documents: dict[Path, Document | Unreadable] = {}

    def read(self, queue: list[Found]) -> None:
        for found in queue:
            document = self._read(found)
            if document and document.role == "rules" and found.depth < MAX_IMPORT_DEPTH:
                why = f"imported by {self._project.show(document.path)}"
                queue += [
                    Found(target, why, found.universal, document.loading, depth=found.depth + 1)
                    for target in imports_of(document)
                ]

    def _read(self, found: Found) -> Document | None:
        """The document, if it is new or proves to be loaded more often than we thought."""
        path = Path(os.path.realpath(found.path))
        if known := self.documents.get(path):
            if isinstance(known, Unreadable):
                return None
            loading = _loading(found, known)
            if LOADINGS.index(loading) >= LOADINGS.index(known.loading):
                return None
            document = replace(known, loading=loading)
        elif self._may_read(path, found):
            read = read_document(path, universal=found.universal, why=found.why)
            if isinstance(read, Unreadable):
                self.documents[path] = read
                return None
            document = replace(read, loading=_loading(found, read), role=found.role, bases=found.bases)
        else:
            return None
        self.documents[path] = document
        return document

    def _may_read(self, path: Path, found: Found) -> bool:
        if not os.path.exists(path) or path.is_relative_to(self._state_dir):
            return False
        if not (found.universal or path in self._named or path.is_relative_to(self._project.top)):
            notice = PassedOver(found.path, f"leaves the project ({found.why}): not read")
            if not is_own_name(path) and notice not in self._passed_over:
                self._passed_over.append(notice)
            return False
        return os.path.isfile(path) and not is_own_output(path)


def _loading(found: Found, document: Document) -> Loading:
    """The rarer of what the file's place and its frontmatter say."""
    if not found.host:
        return found.loading
    front = {str(field.keys[0]): field.value for field in document.front.fields if field.value}
    return max(found.loading, found.host.loading(found.path, front), key=LOADINGS.index)


def imports_of(document: Document) -> Iterator[Path]:
    """The prose files that a document names with `@`."""
    for _, target in written_imports(document):
        # A folder is no import: `@/` and `@/lib` are a bundler's aliases.
        if target.suffix.lower() in PROSE_SUFFIXES and not os.path.isdir(target):
            yield target


def written_imports(document: Document) -> Iterator[tuple[int, Path]]:
    """Where each `@` import starts, and the path that it spells. The host ignores one in code or comments."""
    if "@" not in document.text:
        return
    for block in document.blocks:
        if block.kind in ("fence", "html"):
            continue
        for match in _IMPORT.finditer(document.text, block.start, block.end):
            if not any(
                span.kind == "code" and span.start < match.start() < span.end for span in block.inlines
            ):
                written = match[1].replace("\\ ", " ").partition("#")[0].rstrip(".,;:)")
                yield match.start(), document.path.parent / os.path.expanduser(written)


def _read_by(file_name: str) -> str:
    return "read by " + ", ".join(host.title for host in hosts_that_read(file_name))


def _in_folder(folder: Path, *, universal: bool = False) -> Iterator[Found]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if name.lower() in LOWER_NAMES:
            yield Found(folder / name, _read_by(name), universal)


def _at_fixed_places(project: Project, host: Host, folder: Path) -> Iterator[Found]:
    """The rule files of a host in the project's root, a package or a parent folder."""
    is_outside = not folder.is_relative_to(project.top)
    is_package = project.root in folder.parents
    where = "" if folder == project.root else " in that package" if is_package else " from a parent folder"
    for pattern in (*host.at_root, *host.fallbacks):
        condition = f", if there is no {host.file_names[0]}" if pattern in host.fallbacks else ""
        for path in glob_within(folder, pattern, folder if is_outside else project.top):
            # In a project that is the user's home folder, these are the rules for all projects.
            universal = is_outside or (bool(host.in_home) and path.is_relative_to(host.home()))
            yield Found(
                path,
                f"read by {host.title}{where}{condition}",
                universal,
                "on-demand" if is_package else "always",
                host=host,
                bases=() if folder == project.root else (folder,),
            )


def _in_project(project: Project, layout: Layout, passed_over: list[PassedOver]) -> Iterator[Found]:
    yield from _in_folder(project.root)
    for host in HOSTS.values():
        for folder in (project.root, *layout.packages):
            yield from _at_fixed_places(project, host, folder)
        for pattern in host.listed(project.root, passed_over):
            why = f"listed in the settings of {host.title}"
            yield from (Found(path, why) for path in matching(project, pattern))
    for path in layout.guides:
        if skill := skill_around(path, project.root):
            yield Found(path, "a file of a skill", loading="seldom", role="skill", bases=(skill,))
        else:
            yield Found(path, f"{_read_by(path.name)} in that folder", loading="on-demand")


def _included(project: Project, patterns: Sequence[str], passed_over: list[PassedOver]) -> Iterator[Found]:
    for pattern in patterns:
        if not (paths := matching(project, pattern)):
            passed_over.append(PassedOver(project.root / pattern, "is in `include`, but matches no document"))
        yield from (Found(path, "included by the settings", loading="seldom") for path in paths)


def _above(project: Project) -> Iterator[Found]:
    """Most hosts stop at the top of the checkout."""
    for folder in project.root.parents:
        outside = not folder.is_relative_to(project.top)
        for found in _in_folder(folder, universal=outside):
            if not outside or any(host.reads_above_checkout for host in hosts_that_read(found.path.name)):
                yield found._replace(why=f"{found.why} from a parent folder")
        for host in HOSTS.values():
            # What lies in the user's home folder is the host's own, and `_in_home` finds it.
            if (host.reads_above_checkout or not outside) and folder != Path.home():
                yield from _at_fixed_places(project, host, folder)


def _in_home() -> Iterator[Found]:
    for host in HOSTS.values():
        for pattern in host.in_home:
            for path in sorted(host.home().glob(pattern)):
                yield Found(path, "read in every project", universal=True, host=host)
