"""The runs page: the journal, one run's diffs, and undo."""

from mce.errors import MceError
from mce.gc.journal import Run, find_run
from mce.gc.log import history, run_json
from mce.gc.undo import undo
from mce.integrations.dashboard.site import Fields, Json, Site
from mce.redact import redact


def runs(site: Site, fields: Fields) -> Json:
    return {"runs": [_row(each) for each in reversed(history(site.project))]}


def _row(run: Run) -> Json:
    return {
        "id": run.id,
        "command": run.command,
        "started": run.started,
        "finished": run.finished,
        "undoes": run.undoes,
        "files": len(run.made),
        "standing": len(run.standing),
        "undone": any(step.undone_by for step in run.steps),
    }


def run(site: Site, fields: Fields) -> Json:
    found = find_run(history(site.project), fields.text("id"))
    whole = run_json(site.project, found)
    named = {
        key: [each | {"file": redact(each["file"])} for each in whole[key]] for key in ("changes", "skipped")
    }
    return _row(found) | named


def take_back(site: Site, fields: Fields) -> Json:
    if not (name := fields.text("id")):
        raise MceError('"id" must name a run')
    result = undo(site.project, name)
    left = [{"file": site.show(step.path), "reason": step.reason} for step in result.left]
    left += [{"file": site.show(s.path), "reason": "`mce forget` purged our copy"} for s in result.forgotten]
    return {"files": len(result.run.made) if result.run else 0, "left": left, "warnings": result.warnings}
