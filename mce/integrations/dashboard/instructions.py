"""What instruction files add to the map. The catalog holds only notes."""

import sqlite3

from mce.checks.export import finding_json
from mce.checks.run import run_checks
from mce.checks.scope import set_siblings_aside
from mce.graph.queries import CodeQueries
from mce.integrations.dashboard.site import Json, Site
from mce.memory.claims import claims_of
from mce.memory.load import load_memory
from mce.recall.catalog import Catalog
from mce.recall.checking import new_context
from mce.recall.nearby import cited_files
from mce.settings import load_settings


def instruction_ties(site: Site, catalog: Catalog, queries: CodeQueries, code: sqlite3.Connection) -> Json:
    """Each one's name, findings and cited files. Its key is negative, and so never a note's."""
    memory = load_memory(site.project, load_settings(site.project))
    own = [each for each in memory.instructions if not (each.universal or bytes(each.path) in catalog.stores)]
    keys = {each.path: -number for number, each in enumerate(own, 1)}
    findings: dict[int, list[Json]] = {}
    if own:
        context = new_context(site.project)
        for finding in run_checks(context, set_siblings_aside(context, memory), keys):
            if finding.path in keys:
                findings.setdefault(keys[finding.path], []).append(finding_json(site.project, finding))
        catalog.warnings.extend(context.warnings)
    claims = [(keys[each.path], claim.kind, claim.name) for each in own for claim in claims_of(each)]
    return {
        "names": {key: site.show(path) for path, key in keys.items()},
        "findings": findings,
        "cited": list(cited_files(catalog, queries, code, claims)),
    }
