"""Words that tend to be about one thing. They bring pairs onto the shortlist, and never flag one."""

from collections import defaultdict

from mce.checks.meaning import words as w
from mce.checks.meaning.contrast import CHOICES
from mce.checks.meaning.tools import FAMILIES

_TABLE = """
network offline online internet connect connection connectivity remote endpoint fetch download
personal pii private privacy gdpr email phone address sensitive anonymous
secret password credential token vault
log logger trace telemetry analytics print
account login sign-in sign-up signup register guest anonymous authentication auth session
permission role admin authorization access
money price payment pay checkout invoice currency cents billing
database sql query orm table schema db
test spec suite fixture coverage
mock stub fake
deploy release ship publish rollout
branch merge rebase squash pr
error exception panic throw raise crash
retry attempt backoff
cache ttl expire stale
delete remove drop purge discard erase
ask confirm approve approval consent
summary summarize summarise recap explain verbose terse brief concise
comment docstring documentation docs
dependency package library vendor
server backend
client device browser frontend
port listen localhost
folder directory layout structure
translate translation i18n locale language
thread async concurrent parallel blocking
config configuration setting env
date time timestamp timezone utc
"""


def _topics() -> dict[str, frozenset[str]]:
    groups = [w.terms_of(line.split()) for line in _TABLE.strip().split("\n")]
    groups += [w.terms_of(list(tools)) for tools in FAMILIES]
    topics: dict[str, set[str]] = defaultdict(set)
    for number, group in enumerate(groups):
        for term in group:
            topics[term].add(f"#{number}")
    for term, (family, _, _) in CHOICES.items():
        topics[term].add(f"#choice{family}")
    return {term: frozenset(names) for term, names in topics.items()}


TOPICS = _topics()
"""For a term, the names of its topics. They start with "#", which no term does."""
