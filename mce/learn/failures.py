"""Clustering failures by tool and by message, with what varies in a message taken out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mce.redact import redact
from mce.review.proposal import stable_id
from mce.text.markup import one_line

NO_MESSAGE = "(no message)"

_MAX_OUTPUT = 200_000
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|</?tool_use_error>")
_FRAME = re.compile(r"(?:exit code:? -?\d+|traceback \(most recent call last\):|output:|\W*)", re.I)
# The line that names the cause, by the surest sign first.
_CAUSES = (
    re.compile(r"^(?:E\s+)?[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: "),
    re.compile(r"\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^E\s{2}", re.I),
    re.compile(r"not found|no such|denied|refused|cannot|can't|could not|unable|timed out|missing", re.I),
    re.compile(r"\b(?:err|error|fail|failed)\b", re.I),
)
_VARYING = (
    (r"\b[a-z][a-z0-9+]{1,15}://[^\s'\"]+", "<url>"),
    (r"(?<![\w.~@+-])(?:[a-z]:)?[\w.~@+-]*+(?:[/\\][\w.~@+-]+)+[/\\]?(?:::[\w:]+)?", "<path>"),
    (
        r"(?<![\w.-])[\w.-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|[ch]|cpp|md|txt|json|ya?ml|toml|csv)\b",
        "<path>",
    ),
    (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<n>"),
    # Error codes such as TS2345 and E0308 name the cause, so they stay.
    (r"\b(?!(?:ts|cs|e)\d{3,4}\b)(?=[a-z_]*\d)\w+", "<n>"),
    (r"<n>(?:[-.,:+]<n>)+", "<n>"),
)


@dataclass(frozen=True)
class Outcome:
    """One use of a tool."""

    tool: str
    passed: bool
    message: str = ""
    ref: str = ""
    """Its conversation, or its place in an export."""
    source: str = "event"
    context: str = ""
    """The command that ran, or the event's summary."""


@dataclass(frozen=True)
class Cluster:
    tool: str
    message: str
    """Normalised."""
    failures: tuple[Outcome, ...]

    @property
    def id(self) -> str:
        return stable_id("failure", self.tool.casefold(), self.message.casefold())


def cause_of(output: str) -> str:
    """The one line of a failed call's output that says most, redacted."""
    text = redact(COLOUR.sub("", output))
    if len(text) > _MAX_OUTPUT:
        text = f"{text[: _MAX_OUTPUT // 2]}\n{text[-_MAX_OUTPUT // 2 :]}"
    lines = [line for each in text.splitlines() if not _FRAME.fullmatch(line := each.strip()[:1_000])]
    # Python names the cause last; compilers name it first.
    orders = (lines[::-1], lines, lines, lines)
    found = (line for sign, order in zip(_CAUSES, orders, strict=True) for line in order if sign.search(line))
    return one_line(next(found, lines[0] if lines else ""), 300)


def names_a_cause(line: str) -> bool:
    return any(sign.search(line) for sign in _CAUSES)


def normalise(message: str) -> str:
    text = one_line(message, 300).removeprefix("E ")
    for pattern, name in _VARYING:
        text = re.sub(pattern, name, text, flags=re.I)
    return text.rstrip(". ") or NO_MESSAGE


def cluster(outcomes: Iterable[Outcome]) -> list[Cluster]:
    """The largest first."""
    groups = defaultdict(list)
    for each in outcomes:
        if not each.passed:
            groups[each.tool.casefold(), normalise(each.message).casefold()].append(each)
    found = [Cluster(group[0].tool, normalise(group[0].message), tuple(group)) for group in groups.values()]
    return sorted(found, key=lambda each: (-len(each.failures), each.tool, each.message))
