"""Our own JSON. Keys may be added, never renamed."""

import json
from typing import Any

from mce.checks.export import doubt_json, finding_json
from mce.dream.lint.result import Checked


def as_data(checked: Checked) -> dict[str, Any]:
    data: dict[str, Any] = {
        "findings": [finding_json(checked.project, finding) for finding in checked.findings],
        "files": checked.files,
        "ignored": checked.ignored,
        "warnings": checked.warnings,
    }
    if checked.doubts is not None:
        data["doubts"] = [doubt_json(checked.project, doubt) for doubt in checked.doubts]
    return data


def render(checked: Checked) -> str:
    return json.dumps(as_data(checked), indent=2)
