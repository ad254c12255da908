"""GitHub Actions workflow commands, which show as annotations on a pull request."""

from mce.dream.lint.formats import describe
from mce.dream.lint.result import Checked
from mce.redact import redact

_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(checked: Checked) -> str:
    top, lines = checked.project.top, []
    for finding in checked.findings:
        path = finding.path.relative_to(top) if finding.path.is_relative_to(top) else finding.path
        place = f"file={path.as_posix().translate(_IN_PROPERTY)},line={finding.line}"
        # A job's log shows the message alone, and GitHub annotates only the first few findings.
        text = f"{redact(path.as_posix())}:{finding.line}: {describe(finding)}".translate(_IN_DATA)
        lines.append(f"::{_LEVELS[finding.severity]} {place},title={finding.kind}::{text}")
    lines += [f"::warning title=mce check::{text.translate(_IN_DATA)}" for text in checked.warnings]
    return "\n".join(lines)
