"""The health page: the counts of past dreams, and the scorecard."""

from mce.checks.kinds import SEVERITIES
from mce.dream.health import read_health
from mce.integrations.dashboard.site import Fields, Json, Site
from mce.learn.scorecard import read_scorecard

MOST_POINTS = 120


def health(site: Site, fields: Fields) -> Json:
    return {
        "dreams": read_health(site.project, MOST_POINTS),
        "scores": [score.as_json() for score in read_scorecard(site.project)[-MOST_POINTS:]],
        "severities": SEVERITIES,
    }
