"""Telling a file that was archived from one that moved. A reference must not follow it into an archive."""

import posixpath
import re

from mce.evidence.pathset import PathSet
from mce.graph.reader import is_source
from mce.history.events import Event
from mce.history.reader import History

_ARCHIVE_WORD = re.compile(
    r"ar[ck]hi[vw]\w*|arquiv\w+|attic|back-?ups?|bak|orig|old|legacy|deprecated|obsolete|retired|superseded"
    r"|disabled|unused|trash|graveyard|histor\w+|done|completed?|finished|closed|resolved|processed"
    r"|архив\w*|归档|歸檔|存档|アーカイブ|아카이브"
)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+")
_MOST_NEIGHBOURS = 50
_FEWEST_DELIVERIES = 3


def is_archived(was: str, now: str, history: History, present: PathSet) -> bool:
    """Whether `now` lies in an archive that `was` did not, by its name or by how its folder is used."""
    gained = _words(now) - _words(was)
    if any(_ARCHIVE_WORD.fullmatch(word) for word in gained):
        return True
    folder = now if now in present.folders else posixpath.dirname(now)
    is_new_folder = bool(folder) and not was.startswith(f"{folder}/")
    return is_new_folder and not is_source(now) and _only_receives(folder, history, present)


def _words(path: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(path)}


def _only_receives(folder: str, history: History, present: PathSet) -> bool:
    """Whatever its name, an archive keeps getting files from elsewhere, which then lie still."""
    latest: list[Event] = [
        events[0] for path in present.under(folder)[:_MOST_NEIGHBOURS] if (events := history.events(path))
    ]
    arrivals = [event for event in latest if event.status == "R"]
    deliveries = {event.commit.sha for event in arrivals}
    return len(deliveries) >= _FEWEST_DELIVERIES and len(arrivals) * 3 >= len(latest) * 2
