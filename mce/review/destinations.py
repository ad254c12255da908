"""Which file a pattern's rule goes to, and what makes each host load it there."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mce.checkout import TOOL_FOLDERS
from mce.checks.finding import Place
from mce.checks.meaning.clauses import is_asserted, is_forbidden
from mce.errors import MceError
from mce.hosts import HOSTS, follows_imports
from mce.memory.document import Document, read_document
from mce.memory.instructions import MAX_IMPORT_DEPTH, imports_of
from mce.memory.statements import statements_of
from mce.memory.window import CODEX_MAX_BYTES
from mce.review.patches import FileChange
from mce.review.stance import covers
from mce.text.markup import inline


def host_of(text: str) -> str:
    """The one host whose feature a rule is about, if any."""
    named = [name for name, host in HOSTS.items() if re.search(host.features, text)]
    return named[0] if len(named) == 1 else ""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


@dataclass
class Files:
    """Instruction files as they would be after the changes so far. Nothing is written."""

    root: Path
    top: Path
    changes: dict[Path, FileChange] = field(default_factory=dict)
    """By real path."""

    def exists(self, path: Path) -> bool:
        return _real(path) in self.changes or os.path.isfile(path)

    def read(self, path: Path) -> Document:
        is_projects = path.is_relative_to(self.top) and not _real(Path.home()).is_relative_to(self.top)
        if (path := _real(path)) in self.changes:
            return Document(path, self.changes[path].after, 0)
        # What a link leads to outside the project is not read, and `add_rule` refuses to change it.
        if not os.path.lexists(path) or (is_projects and not path.is_relative_to(self.top)):
            return Document(path, "", 0)
        if not isinstance(found := read_document(path), Document):
            raise MceError(f"{path} cannot be read: {found.cause}")
        return found

    def loaded_by(self, path: Path) -> list[Document]:
        """The file and what it imports."""
        found, level = {_real(path): self.read(path)}, [self.read(path)]
        for _ in range(MAX_IMPORT_DEPTH):
            targets = {_real(target) for document in level for target in imports_of(document)} - found.keys()
            if path.is_relative_to(self.top):
                targets = {each for each in targets if each.is_relative_to(self.top)}
            level = [self.read(each) for each in sorted(targets) if self.exists(each)]
            found |= {document.path: document for document in level}
        return list(found.values())

    def reaches(self, path: Path, target: Path) -> bool:
        return any(document.path == _real(target) for document in self.loaded_by(path))

    def put(self, path: Path, line: str, *, first: bool = False) -> None:
        document = self.read(path)
        text, newline = document.text, document.newline
        if first:
            at = max(document.front.end, text.startswith("\ufeff"))
            gap = newline * bool(text[:at].lstrip("\ufeff") and not text[:at].endswith(("\n", "\r")))
            after = text[:at] + gap + line + newline * (1 + bool(text[at:].strip())) + text[at:]
        else:
            last = text.rstrip("\r\n").rpartition("\n")[2]
            ends = (bool(text) and not text.endswith(("\n", "\r"))) + (
                bool(last) and not last.startswith("- ")
            )
            after = text + newline * (0 if text.endswith(newline * 2) else ends) + line + newline
        self.rewrite(document, after)

    def rewrite(self, document: Document, after: str) -> None:
        old = self.changes.get(document.path)
        before = old.before if old else document.text if document.path.exists() else None
        self.changes[document.path] = FileChange(document.path, before, after)


def covering(files: Files, path: Path, text: str, *, imports: bool = False) -> Place | None:
    """The sentence of that file that says it already."""
    for document in files.loaded_by(path) if imports else [files.read(path)]:
        for number, line in enumerate(document.text.split("\n"), 1):
            if line.strip("\ufeff\r ").removeprefix("- ") == inline(text):
                return Place(document.path, number, text)
        for each in statements_of(document):
            if is_asserted(each) and covers("Never " * is_forbidden(each) + each.text, text):
                return Place(document.path, each.line, each.text)
    return None


def destination(files: Files, scope: str, host: str) -> Path:
    root = files.root
    if scope == "global":
        return _home_files().get(host, Path.home() / ".agents" / "AGENTS.md")
    if host != "claude":
        return root / (HOSTS[host].rules if host in HOSTS else "AGENTS.md")
    path = next(iter(_claude_files(files)), root / "CLAUDE.md")
    # One import cannot bring back the AGENTS.md of other folders, and a rules file switches nothing off.
    if _real(path) == _real(root / "AGENTS.md") or (not files.exists(path) and _has_other_agents(files)):
        return root / ".claude" / "rules" / "patterns.md"
    return path


def add_rule(files: Files, text: str, scope: str, host: str, seen_in: set[str]) -> None:
    """Put the rule in its place, and wire that into the hosts. `seen_in` are the hosts of its evidence."""
    path, root = destination(files, scope, host), files.root
    before = dict(files.changes)
    creates_claude = path == root / "CLAUDE.md" and not files.exists(path)
    _add(files, path, text, imports=follows_imports(host))
    if scope == "global":
        if not host:
            _wire_home(files, path, text, seen_in)
        return
    if creates_claude:
        _import_agents(files, path)
    if path == root / "AGENTS.md":
        _wire_project(files, text, host, seen_in)
    if outside := [p for p in files.changes.keys() - before.keys() if not p.is_relative_to(files.top)]:
        files.changes = before
        raise MceError(f"an instruction file is a link to {outside[0]}, outside the project")


def remove_rule(files: Files, text: str, scope: str, host: str) -> None:
    """Take out the line that `add_rule` wrote, and its copies."""
    copies = _home_files().values() if scope == "global" else [files.root / "AGENTS.override.md"]
    line = re.compile(rf"^- {re.escape(inline(text))}(?:\r?\n|\Z)", re.M)
    for path in (destination(files, scope, host), *copies):
        document = files.read(path)
        if line.search(document.text) and (scope == "global" or document.path.is_relative_to(files.top)):
            files.rewrite(document, line.sub("", document.text))


def _add(files: Files, path: Path, text: str, *, imports: bool = False) -> None:
    if not covering(files, path, text, imports=imports):
        line = f"- {inline(text)}"
        size = len(files.read(path).text.encode()) + len(line.encode()) + 4
        files.put(path, line, first=path.name.startswith("AGENTS") and size > CODEX_MAX_BYTES)


def _claude_files(files: Files) -> list[Path]:
    return [p for p in (files.root / "CLAUDE.md", files.root / ".claude" / "CLAUDE.md") if files.exists(p)]


def _has_other_agents(files: Files) -> bool:
    above = (each for each in files.root.parents if each.is_relative_to(files.top))
    return any((folder / "AGENTS.md").is_file() for folder in above) or any(_nested_agents(files.root))


def _nested_agents(root: Path) -> Iterator[str]:
    for number, (folder, folders, names) in enumerate(os.walk(root)):
        folders[:] = [
            name for name in folders if name[0] != "." and name not in TOOL_FOLDERS and number < 5_000
        ]
        if number and "AGENTS.md" in names:
            yield folder


def _import_agents(files: Files, path: Path) -> None:
    for agents in (files.root / ".claude" / "AGENTS.md", files.root / "AGENTS.md"):
        if files.exists(agents) and not files.reaches(path, agents):
            files.put(path, f"@{agents.relative_to(files.root).as_posix()}", first=True)


def _wire_project(files: Files, text: str, host: str, seen_in: set[str]) -> None:
    root = files.root
    agents, override, gemini = root / "AGENTS.md", root / "AGENTS.override.md", root / "GEMINI.md"
    if files.read(override).text.strip():  # Codex reads this instead, and follows no import.
        _add(files, override, text)
    if host:
        return
    if own := _claude_files(files):
        if not any(files.reaches(path, agents) for path in own):
            files.put(own[0], "@AGENTS.md" if own[0].parent == root else "@../AGENTS.md", first=True)
    else:
        switches = [root / "CLAUDE.local.md", *(folder / "CLAUDE.md" for folder in root.parents)]
        if (found := [p for p in switches if files.exists(p)]) and not any(
            files.reaches(path, agents) for path in found
        ):
            _import_agents(files, root / "CLAUDE.md")
    if (files.exists(gemini) or "gemini" in seen_in) and not files.reaches(gemini, agents):
        files.put(gemini, "@./AGENTS.md", first=True)


def _home_files() -> dict[str, Path]:
    found = {name: host.home() / host.rules for name, host in HOSTS.items()}
    override = found["codex"].with_name("AGENTS.override.md")
    if override.is_file() and override.stat().st_size:
        found["codex"] = override
    return found


def _is_installed(host: str, folder: Path) -> bool:
    if host != "claude" or not folder.is_dir():
        return folder.is_dir()
    # Our own state lives in Claude Code's folder, so the folder alone proves nothing.
    held = [*folder.iterdir(), *folder.glob("projects/*/*")]
    return any(each.name not in ("projects", "mce") for each in held)


def _wire_home(files: Files, shared: Path, text: str, seen_in: set[str]) -> None:
    for host, path in _home_files().items():
        if (host not in seen_in and not _is_installed(host, path.parent)) or _real(path) == _real(shared):
            continue
        if host != "claude":
            # Codex has no imports, and Gemini CLI may refuse one that leaves the importing folder.
            _add(files, path, text, imports=follows_imports(host))
        elif not files.reaches(path, shared):
            files.put(path, "@~/.agents/AGENTS.md", first=True)
