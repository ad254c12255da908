"""Time conflicts, near-duplicates and the shortlist: pairs.py REPO [MEMORY_DIR]"""

import sys
import time
from collections import Counter
from pathlib import Path

from mce.checks.run import find_conflicts
from mce.checks.shortlist import shortlist
from mce.memory.load import load_memory
from mce.project import open_project
from mce.settings import load_settings
from mce.workspace import Workspace


def main(repo: str, memory_dir: str = "") -> None:
    project = open_project(Path(repo), memory_dir=Path(memory_dir) if memory_dir else None)
    workspace, memory = Workspace(project, project.db), load_memory(project, load_settings(project))
    blocks = sum(len(document.blocks) for document in memory.documents.values())  # Every check needs these.
    start = time.process_time()
    findings = find_conflicts(workspace, memory)
    checked = time.process_time()
    pairs = shortlist(workspace, memory, findings=findings)
    print(f"{len(memory.notes):,} notes, {blocks:,} blocks")
    print(f"findings  {checked - start:5.2f} s  {dict(Counter(finding.kind for finding in findings))}")
    print(f"shortlist {time.process_time() - checked:5.2f} s  {len(pairs)} pairs")


if __name__ == "__main__":
    main(*sys.argv[1:])
