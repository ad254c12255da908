"""Writing a dream's files: into our own folder, and into a shared copy that holds nothing private."""

import os
import re
from collections import Counter
from pathlib import Path

from mce.dream.audience import Audience
from mce.dream.digest import make_digest
from mce.dream.report import render_report
from mce.dream.result import Dream, Options, Outputs
from mce.errors import MceError
from mce.files import require_within, write_atomically
from mce.hosts.claude import import_advice
from mce.memory.load import Memory
from mce.memory.own_output import SIGNATURE, is_own_output
from mce.project import OWN_FOLDER, Project
from mce.review.inbox import write_inbox
from mce.review.patches import Patch
from mce.storage.state import stamp
from mce.text.markup import count
from mce.workspace import Workspace

DIGEST = "semantic/dream-index.md"
_REPORTS = "dream-agent-*.report.md"
_PLACE = re.compile(r"`([^`\n]+):\d+`")
_LOG_ENTRY = re.compile(r"^- \[.*\]\(inbox/(dream-agent-[\w-]+\.report\.md)\).*$", re.M)


def shared_folder(project: Project, options: Options, memory: Memory) -> Path | None:
    """Where the shared copy goes, if anywhere. It is checked now, before any note is changed."""
    if options.out_dir:
        folder = Path(os.path.realpath(options.out_dir.expanduser()))
    elif options.in_project:
        folder = project.root / OWN_FOLDER
        require_within(folder, project.root)
    elif project.memory_dir and memory.stores[0].kind == "given":
        folder = project.memory_dir
    else:
        return None
    if folder.exists() and not folder.is_dir():
        raise MceError(f"the output folder {folder} is a file", hint="Choose another --out-dir.")
    for name in ("inbox", "semantic"):
        require_within(folder / name, folder)
        nearest = next(path for path in (folder / name, folder, *folder.parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            cause = f"the shared copy cannot be written, as {nearest} is read-only or no folder"
            raise MceError(cause, hint="Choose another place with --out-dir.")
    return None if folder == project.output_dir else folder


def publish(workspace: Workspace, dream: Dream, folder: Path, *, shared: bool = False) -> Outputs:
    audience = Audience(dream.project, dream.memory, folder, shared)
    outputs = Outputs(new_report(folder), _write_patches(workspace, dream, audience))
    digest = make_digest(
        workspace, audience, dream.plan.memory.own_notes, workspace.settings.dream_index_budget
    )
    outputs.digest = digest.size
    outputs.note_list = folder / DIGEST if digest.listed else None
    _write_signed(dream, folder / DIGEST, digest.text)
    if shared:
        _write_signed(dream, folder / "POINTER.suggested.md", _pointer(dream, audience))
    write_atomically(outputs.report, render_report(dream, audience, outputs).encode(errors="replace"))
    log_report(dream, audience, outputs.report)
    return outputs


def new_report(folder: Path) -> Path:
    return folder / "inbox" / _REPORTS.replace("*", stamp())


def _write_patches(workspace: Workspace, dream: Dream, audience: Audience) -> list[Patch]:
    return write_inbox(
        workspace.with_memory(dream.memory),
        dream.plan,
        audience.findings(dream.findings),
        audience.folder / "inbox",
        warnings=None if audience.shared else dream.warnings,
        shared=audience.shared,
        may_see=audience.may_see,
        scrub=audience.scrub,
    )


def _write_signed(dream: Dream, path: Path, text: str) -> None:
    if os.path.lexists(path) and not is_own_output(path):
        dream.warnings.append(f"{dream.project.show(path)} is not ours, so it was left as it is")
    else:
        write_atomically(path, text.encode(errors="replace"))


def _pointer(dream: Dream, audience: Audience) -> str:
    root = dream.project.root
    digest = audience.folder / DIGEST
    advice, lines = import_advice(root, digest, audience.path_to(digest, root))
    return "\n".join([SIGNATURE, advice, "", *lines, ""])


def _drop_private_reports(audience: Audience, reports: list[Path]) -> None:
    """An earlier shared report may quote a note that is private by now. The state folder has its original."""
    show = audience.project.show
    private = {show(path) for path in audience.memory.documents if not audience.may_see(path)}
    for report in filter(is_own_output, reports if private else ()):
        if not private.isdisjoint(_PLACE.findall(report.read_text(encoding="utf-8", errors="replace"))):
            report.unlink()


def log_report(dream: Dream, audience: Audience, report: Path) -> None:
    """Drop the oldest reports past `keep`, and list the rest in DREAMS.md."""
    older = sorted((path for path in report.parent.glob(_REPORTS) if path != report), reverse=True)
    for path in older[dream.options.keep - 1 :] if dream.options.keep else ():
        path.unlink()
    if audience.shared:
        _drop_private_reports(audience, [path for path in older if path.exists()])
    log = audience.folder / "DREAMS.md"
    earlier = log.read_text(encoding="utf-8", errors="replace") if is_own_output(log) else ""
    severities = Counter(finding.severity for finding in audience.findings(dream.findings))
    changes = count(sum(audience.may_see(change.path) for change in dream.changes), "change")
    entries = [
        f"- [{report.name.removesuffix('.report.md')}](inbox/{report.name}): "
        f"{count(severities['error'], 'error')}, {count(severities['warning'], 'warning')}; "
        f"{changes} {'applied' if dream.options.apply else 'planned'}",
        *(entry[0] for entry in _LOG_ENTRY.finditer(earlier) if (report.parent / entry[1]).exists()),
    ]
    _write_signed(
        dream, log, "\n".join([SIGNATURE, "# Dreams", "", "Newest first; times in UTC.", "", *entries, ""])
    )
