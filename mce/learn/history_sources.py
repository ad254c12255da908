"""Which transcripts are a project's, and which files a trajectory names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from mce.errors import MceError
from mce.hosts.transcripts.lines import require_records
from mce.hosts.transcripts.readers import ENDINGS, host_of
from mce.memory.own_output import is_own_output
from mce.project import OWN_FOLDER, Project, find_checkout, linked_worktrees


class Scope:
    """One project with its worktrees and sub-folders, or every project."""

    def __init__(self, project: Project, all_projects: bool) -> None:
        self.project = project
        self.home = project.home
        tops = {project.top, project.memory_root, *linked_worktrees(project)}
        self.roots = None if all_projects else [top / project.prefix for top in tops]
        self._workspaces: dict[str, str] = {}

    def workspace(self, cwd: str) -> str:
        """The project that a session started in `cwd` belongs to; empty if that is out of scope."""
        if cwd not in self._workspaces:
            try:
                found = self._workspace(Path(os.path.realpath(cwd))) if os.path.isabs(cwd) else ""
            except (OSError, ValueError):
                found = ""
            self._workspaces[cwd] = found
        return self._workspaces[cwd]

    def _workspace(self, cwd: Path) -> str:
        if self.roots is None:
            checkout = find_checkout(cwd)
            return str(checkout.main_root if checkout else cwd)
        if not any(map(cwd.is_relative_to, self.roots)):
            return ""
        # A submodule or another repository inside the project is a project of its own.
        theirs, ours = find_checkout(cwd), self.project.checkout
        return "" if theirs and theirs.common_dir != (ours and ours.common_dir) else str(self.home)


def trajectory_files(paths: Sequence[Path], warnings: list[str]) -> Iterator[tuple[str, Path]]:
    """Each file with its reader's name. A file that was named must be readable; one in a folder need not."""
    for path in paths:
        if path.is_dir():
            files = sorted(_walk(path))
            if not files:
                warnings.append(f"the trajectory folder {path} has no .jsonl or Markdown file")
        elif path.is_file():
            files = [path]
        else:
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise MceError(f"the trajectory {path} {problem}", hint="Give a file or a folder.")
        for file in files:
            if is_own_output(file):
                warnings.append(f"{file} was skipped: it is our own output")
                continue
            try:
                if host := host_of(file):
                    yield host, file
                elif file.stat().st_size:
                    require_records(file)
                    raise OSError("it has no conversation in UTF-8 JSON lines")
            except OSError as error:
                problem = f"cannot read the trajectory {file}: {error.strerror or error}"
                if file == path:
                    hint = "Give a host's transcript, JSON lines with `role` and `content`, or a .md file."
                    raise MceError(problem, hint=hint) from None
                warnings.append(problem)


def _walk(top: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(top):
        # Beside Claude Code's sessions lie its notes, its tools' output and our own state.
        skipped = {".git", "node_modules", OWN_FOLDER, "tool-results"}
        if any(name.endswith(".jsonl") for name in names):
            skipped |= {"memory", "mce"}
        below[:] = [name for name in below if name not in skipped]
        files = (Path(folder, name) for name in names if name.lower().endswith(ENDINGS))
        yield from filter(os.path.isfile, files)
