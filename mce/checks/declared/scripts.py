"""A line says what a script runs, and a commit has taken that out of the script.

Example: a guide says "`npm test` runs Jest", and the script has gone from `jest` to `vitest run`.
"""

from collections import Counter
from collections.abc import Iterator

from mce.checks.declared.judged import Judged, claim_at, shown, source_of
from mce.checks.stale import Account
from mce.evidence.declared.dependencies import Dependencies
from mce.evidence.declared.scripts import WORD, Scripts
from mce.evidence.declared.titles import title_key
from mce.evidence.declared.versions import Versions
from mce.memory.claims.commands import calls_of
from mce.memory.document import Document
from mce.workspace import Workspace

_REACH = 200
_A_LIST = 3
_CHAINING = ("npm", "composer", "make", "just", "task")


def judge(workspace: Workspace, document: Document) -> Iterator[Judged]:
    """Only a line with one call is read, since any other does not show which call it describes."""
    calls, scripts = calls_of(document), workspace.shared(Scripts)
    lines = Counter(document.line_of(call.claim.start) for call in calls)
    for call, request, _ in calls:
        line, text = document.line_of(call.start), call.source.text
        if lines[line] > 1 or call.block is None:
            continue
        _, after = call.source.around(call.block, call.start, call.end)
        end = min(document.line_span(line)[1], call.end + min(len(after), _REACH))
        # What follows within the command is its arguments.
        start = text.find("#" if call.form == "fence" else "`", call.end, end)
        for word in WORD.finditer(text, start, end) if start >= 0 else ():
            is_code = text[word.start() - 1] == "`" == text[word.end() : word.end() + 1]
            is_task = is_code and scripts.is_task(request.family, word[0])
            if word[0].lower() == request.name or not (is_task or _is_package(workspace, word[0])):
                continue
            verdict = scripts.verdict(document, request, word[0])
            manifest = shown(workspace, verdict.was)
            account = Account(f"`{request.name}` in `{manifest}` no longer runs `{word[0]}`", "changed")
            yield Judged(claim_at("symbol", call.source, call.block, *word.span()), verdict, account)


def judge_lists(workspace: Workspace, document: Document) -> Iterator[Judged]:
    """A paragraph or item that named every step of a script, which has since gained one."""
    source, scripts = source_of(document), workspace.shared(Scripts)
    for block in document.blocks:
        spans = [each for each in block.inlines if each.kind == "code" and WORD.fullmatch(each.value)]
        for family in _CHAINING if len(spans) >= _A_LIST else ():
            tasks = [each for each in spans if scripts.is_task(family, each.value)]
            if len(listed := {each.value for each in tasks}) >= _A_LIST:
                name, verdict = scripts.list_verdict(family, listed, source.text[block.start : block.end])
                message = f"`{name}` in `{shown(workspace, verdict.was)}` also runs `{verdict.now}` now"
                claim = claim_at("symbol", source, block, tasks[0].start, tasks[-1].end)
                yield Judged(claim, verdict._replace(now=None), Account(message, "changed"))


def _is_package(workspace: Workspace, word: str) -> bool:
    key, versions = title_key(word), workspace.shared(Versions)
    if key in versions.homes:
        return not versions.is_own(key)
    return key in workspace.shared(Dependencies).removed
