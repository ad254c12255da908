"""Replay history over a repository's recorded verdicts, and report the lines that are asked again.

    python benchmarks/anchors.py REPOSITORY LATER [--wrong FILE:LINE ...] [--no-reader] [--json]

REPOSITORY is checked out where its documents were audited, and is not changed. LATER is a commit of it. The
documents keep their audited text, as if nobody had corrected them; `--wrong` names those of their lines that
are false at LATER. `--no-reader` answers for every statement with only the anchors that we add ourselves.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from mce import git
from mce.anchors.record import record
from mce.anchors.standing import standing
from mce.anchors.store import Answers
from mce.audit.evidence import anchors_for
from mce.memory.document import Document
from mce.memory.passages import asked_passages
from mce.project import open_project
from mce.review.examine import examine
from mce.workspace import Workspace


def replay(audited: Workspace, documents: list[Document], later: str, clone: Path) -> list[dict]:
    """A row for each statement that had a standing answer, with what became of it."""
    top = audited.project.top
    sha = git.lines(top, "rev-parse", "--verify", "--end-of-options", f"{later}^{{commit}}")[0]
    git.run(top, "-c", "protocol.file.allow=always", "clone", "-q", "--shared", "-n", ".", str(clone))
    git.run(clone, "checkout", "-q", "-B", "replayed", sha)
    git.run(clone, "remote", "remove", "origin")
    copies = {clone / document.path.relative_to(top): document for document in documents}
    for path, document in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(document.text.encode())
    workspace = Workspace(open_project(clone / audited.project.prefix), wants_doubts=True)
    answers = workspace.shared(Answers).by_path
    answers.clear()
    for path, document in copies.items():
        for passage in asked_passages(document):
            before = standing(audited, document, passage)
            if before.state == "verified" and before.answer:
                answers[path][passage.id] = [before.answer._replace(is_shared=False)]
    examined = examine(workspace, only=copies.keys())
    findings = examined.findings()
    signs = [*findings, *examined.doubts(findings)]
    rows = []
    for path in copies.keys() & workspace.memory.documents.keys():
        document = workspace.memory.documents[path]
        for passage in (each for each in asked_passages(document) if each.id in answers[path]):
            here = [sign for sign in signs if sign.path == path and passage.line <= sign.line <= passage.end]
            now = standing(workspace, document, passage, here)
            place = {"file": workspace.project.show(path), "line": passage.line, "end": passage.end}
            rows.append(place | {"reopened": now.state != "verified", "why": now.why})
    return sorted(rows, key=lambda row: (row["file"], row["line"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("later")
    parser.add_argument("--wrong", nargs="*", default=[], metavar="FILE:LINE")
    parser.add_argument("--no-reader", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if options.no_reader:
            os.environ["MCE_STATE_DIR"] = str(scratch / "state")
        audited = Workspace(open_project(options.repository))
        documents = [
            d for d in audited.memory.documents.values() if d.path.is_relative_to(audited.project.root)
        ]
        for document in documents if options.no_reader else ():
            for passage in asked_passages(document):
                record(audited, document, passage, "unknown", (), anchors_for(audited, document, passage))
        audited.shared(Answers)
        os.environ["MCE_STATE_DIR"] = str(scratch / "state")
        rows = replay(audited, documents, options.later, scratch / audited.project.top.name)
    wrong = {(file, int(line)) for file, _, line in (each.rpartition(":") for each in options.wrong)}
    for row in rows:
        row["wrong"] = any((row["file"], line) in wrong for line in range(row["line"], row["end"] + 1))
    print(json.dumps(rows) if options.json else report(rows))


def report(rows: list[dict]) -> str:
    if not rows:
        return "No statement has an answer. Audit the repository first, or give --no-reader."
    reopened, wrong = [row for row in rows if row["reopened"]], [row for row in rows if row["wrong"]]
    lines = [f"{row['file']}:{row['line']}: {row['why']}" for row in reopened]
    lines += [f"{row['file']}:{row['line']}: MISSED" for row in wrong if not row["reopened"]]
    lines.append(f"Reopened: {len(reopened)} of {len(rows)} statements ({len(reopened) / len(rows):.0%})")
    if wrong:
        lines.append(f"Of the wrong ones: {sum(row['reopened'] for row in wrong)} of {len(wrong)}")
    return "\n".join(lines)


if __name__ == "__main__":
    main()
