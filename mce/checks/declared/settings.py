"""A line gives a port or a key's value, and a commit has changed it in a settings file.

Example: a guide says `line-length = 88`, and `pyproject.toml` has gone from that to 110.
"""

import re
from collections.abc import Iterator

from mce.checks.declared.judged import Judged, claim_at, may_be_record, shown, source_of
from mce.checks.stale import Account
from mce.evidence.code import Code
from mce.evidence.declared.settings import Settings
from mce.evidence.declared.versions import Versions
from mce.memory.claims.settings import PORT, Setting, settings_of
from mce.memory.document import Document
from mce.redact import redact
from mce.workspace import Workspace

SECRET_NAME = re.compile(r"key|secret|token|passw|credential", re.IGNORECASE)


def judge(workspace: Workspace, document: Document) -> Iterator[Judged]:
    source = source_of(document)
    for setting in settings_of(document, source):
        if SECRET_NAME.search(setting.key.lower().replace("tokens", "")):
            continue  # Its values must not be shown. `max_tokens` is only a limit.
        if setting.key in workspace.shared(Versions).files.homes:
            continue  # A dependency's value is its version.
        verdict = workspace.shared(Settings).verdict(document, setting)
        claim = claim_at("symbol", source, setting.block, setting.start, setting.end)
        if not verdict.is_stale:
            yield Judged(claim, verdict)
        elif setting.key == PORT or not workspace.shared(Code).homes({setting.key})[setting.key]:
            subject = "The port" if setting.key == PORT else f"`{setting.key}`"
            now = redact(verdict.now or "")
            message = f"{subject} is {now} in `{shown(workspace, verdict.was)}`, not {redact(setting.value)}"
            verdict = verdict._replace(doubt=verdict.doubt or _doubt(document, setting, verdict.was))
            yield Judged(claim, verdict, Account(message, "changed", now))


def _doubt(document: Document, setting: Setting, path: str) -> str:
    """Many files have a `name` or a `version`, and a fenced block is often a sample."""
    if setting.key == PORT:
        return ""
    if may_be_record(document):
        return "the note may tell of work that was done with that value"
    is_common = setting.key.isalpha() and setting.key.islower()
    is_fenced = setting.block.kind == "fence"
    if path.rpartition("/")[2] in setting.files:
        return "the block may be a sample" if is_common and is_fenced else ""
    return "the line does not name that file" if is_common or is_fenced else ""
