"""The dream pass: refresh the index, check, plan, perhaps apply, and report."""

import sqlite3
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from mce.checks.run import by_importance
from mce.checks.scope import respect_sharing, set_siblings_aside
from mce.checks.shortlist import shortlist
from mce.dream.finish import finish
from mce.dream.health import record_health
from mce.dream.publish import publish, shared_folder
from mce.dream.report import RECENT_DAYS
from mce.dream.result import CodeSummary, Dream, Options
from mce.dream.unattended import NIGHTLY, explain_spared, tracked_notes
from mce.errors import MceError
from mce.gc.apply import apply_changes
from mce.gc.lost import find_lost, mark_reported
from mce.gc.plan import make_plan
from mce.gc.session import changing
from mce.gc.snapshots import take_snapshot
from mce.gc.undo import undone_fixes
from mce.graph import Progress
from mce.graph.build import refresh
from mce.graph.damage import rebuild_if_damaged
from mce.graph.pool import collecting_rarely
from mce.graph.queries import CodeQueries
from mce.learn.outcomes import measure
from mce.learn.signal_scan import Signal, scan_signals
from mce.memory.load import load_memory
from mce.memory.reflected import with_personas
from mce.project import Project
from mce.recall.verdicts import code_state, warm
from mce.review import sync
from mce.review.kinds import kind_of
from mce.review.ledger import Ledger, read_proposals
from mce.settings import load_settings
from mce.storage.state import is_writable, make_private, why_unwritable
from mce.workspace import Workspace, open_workspace, remember_rule_files


@collecting_rarely()
@rebuild_if_damaged
def dream(project: Project, options: Options, progress: Progress = lambda *_: None) -> Dream:
    """Run the pass. No note changes unless `options.apply` is set."""
    settings = load_settings(project)
    code = code_state(project)
    refreshed = refresh(project, line_counts=False, progress=progress)
    # Whether the findings are those that recall would come to. A warning may mean that some are missing.
    is_whole = options.verify_symbols and not options.drop_stale and not refreshed.warnings
    workspace = Workspace(
        project, refreshed.db, options.verify_symbols, options.drop_stale, refreshed.warnings
    )
    with ExitStack() as stack:
        state, folder = _enter_state(stack, workspace, options)
        progress("Reading memory", 0, 3)
        memory = with_personas(project, load_memory(project, settings, options.rule_files))
        shared = shared_folder(project, options, memory)
        if shared and (store := memory.store_of(shared)) and store.kind == "native":
            workspace.warnings.append(
                f"{shared} is in Claude Code's memory, which may recall reports as notes"
            )
        workspace.warnings += [f"{project.show(path)}: {text}" for path, text in memory.remarks]
        memory = (set_siblings_aside if options.scope_filter else respect_sharing)(workspace, memory)
        tracked = tracked_notes(memory) if options.unattended else frozenset()
        memory = replace(memory, pinned=memory.pinned | tracked) if tracked else memory
        progress("Checking memory", 1, 3)
        undone = undone_fixes(state, project) if state and not options.redo else {}
        lost = find_lost(state, workspace, memory) if state else []
        view, ledger = workspace.with_memory(memory), Ledger(state, project) if state else None
        proposals = sync.settle(ledger, view) if ledger else read_proposals(project, workspace.warnings)
        approved = sync.approved_changes(view, proposals)
        warned = len(workspace.warnings)
        plan = make_plan(workspace, memory, max_changes=options.max_changes, undone=undone, approved=approved)
        is_whole = is_whole and len(workspace.warnings) == warned
        workspace.warnings += plan.warnings
        archived = [change.path for change in plan.changes if change.after is None]
        conflicts = sync.open_conflicts(workspace, memory, proposals, archived)
        findings = by_importance([*sync.without_rejected(view, proposals, plan.findings), *lost, *conflicts])
        findings = [explain_spared(finding, tracked) for finding in findings]
        judged = sync.judged_pairs(view, proposals)
        result = Dream(
            project,
            options,
            memory,
            plan,
            found=findings,
            code=summarise(refreshed.db),
            warnings=workspace.warnings,
            shortlist=shortlist(workspace, memory, gone=archived, findings=findings, judged=judged),
        )
        progress("Reading conversations", 2, 3)
        result.signals = _signals(workspace, options)
        if state and options.apply and plan.changes:
            apply_plan(state, result, NIGHTLY if options.unattended else "dream")
        if ledger:
            sync.record(ledger, view, result.findings, result.shortlist)
            if result.run:
                view = open_workspace(project, options.rule_files)
            result.waiting = sum(
                each.status == "new" and not each.gone and kind_of(each).queued
                for each in sync.settle(ledger, view)
            )
            try:
                result.patterns = measure(ledger, result.warnings)
            except MceError as error:
                result.warnings.append(f"the recurrences of patterns were not counted: {error}")
        progress("Writing the report", 2, 3)
        result.outputs.append(publish(workspace, result, settings, make_private(folder)))
        if shared:
            result.outputs.append(publish(workspace, result, settings, shared, shared=True))
        if state:
            mark_reported(state, lost)
            record_health(state, result)
            remember_rule_files(project, options.rule_files)
            checked = replace(workspace, warnings=[]) if is_whole else None
            warm(project, (memory.documents, plan.memory.documents), checked, code)
            finish(workspace, result)
    return result


def apply_plan(db: sqlite3.Connection, dream: Dream, command: str) -> None:
    """Make the planned changes as a run of `command`, and warn of those that were skipped."""
    project = dream.project
    dream.run = apply_changes(db, project, command, dream.plan.changes)
    dream.warnings += [f"{project.show(path)} was skipped: {why}" for path, why in dream.skipped.items()]
    take_snapshot(db, project)


def _signals(workspace: Workspace, options: Options) -> list[Signal]:
    """A fault here costs only the scan, unless a trajectory was asked for by name."""
    try:
        return scan_signals(workspace.project, options.trajectories, workspace.warnings.append)
    except MceError as error:
        if options.trajectories:
            raise
        workspace.warnings.append(f"the Signal Scan was skipped: {error}. {error.hint}".strip())
        return []


def _enter_state(
    stack: ExitStack, workspace: Workspace, options: Options
) -> tuple[sqlite3.Connection | None, Path]:
    """Lock and open our state, and return it with the folder for the report."""
    project = workspace.project
    if options.apply or is_writable(project.state_dir):
        return stack.enter_context(changing(project, workspace.warnings.append)), project.output_dir
    import tempfile

    folder = Path(tempfile.mkdtemp(prefix="code-dreaming-"))
    cause = why_unwritable(project.state_dir)
    workspace.warnings.append(f"{cause}, so the report is in the temporary folder {folder}")
    return None, folder


def summarise(db: Path) -> CodeSummary:
    with CodeQueries(db) as queries:
        since = datetime.now(UTC) - timedelta(days=RECENT_DAYS)
        return CodeSummary(
            queries.overview(), queries.key_symbols(), queries.co_changed(), queries.changes_since(since)
        )
