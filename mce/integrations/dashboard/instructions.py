"""What instruction files add to the map. The catalog holds only notes."""

import sqlite3

from mce.checks.export import finding_json
from mce.graph.queries import CodeQueries
from mce.integrations.dashboard.site import Json, Site
from mce.memory.claims import claims_of
from mce.recall.catalog import Catalog
from mce.recall.nearby import cited_files
from mce.review.examine import examine
from mce.workspace import Workspace


def instruction_ties(site: Site, catalog: Catalog, queries: CodeQueries, code: sqlite3.Connection) -> Json:
    """Each one's name, findings and cited files. Its key is negative, and so never a note's."""
    workspace = Workspace(site.project, warnings=catalog.warnings)
    memory = workspace.memory
    own = [each for each in memory.instructions if not (each.universal or bytes(each.path) in catalog.stores)]
    keys = {each.path: -number for number, each in enumerate(own, 1)}
    findings: dict[int, list[Json]] = {}
    if own:
        for finding in examine(workspace, only=keys).findings():
            findings.setdefault(keys[finding.path], []).append(finding_json(site.project, finding))
    claims = [(keys[each.path], claim.kind, claim.name) for each in own for claim in claims_of(each)]
    return {
        "names": {key: site.show(path) for path, key in keys.items()},
        "findings": findings,
        "cited": list(cited_files(catalog, queries, code, claims)),
    }
