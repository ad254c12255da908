"""Finding the messages that an agent cites."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from mce.learn.history import History, Turn, open_history
from mce.project import Project
from mce.review.messages import Finder, Message
from mce.text.dates import utc_time


def message_of(turn: Turn) -> Message:
    host = turn.host.removesuffix("-code")
    return Message(
        turn.conversation_id, turn.message_id, turn.workspace, host, utc_time(turn.time), turn.own_words
    )


@contextmanager
def finder(project: Project, warnings: list[str] | None = None) -> Iterator[Finder]:
    """Transcripts are read at the first citation, and other projects' only for an id that ours lack."""
    with ExitStack() as stack:

        @cache
        def history(all_projects: bool) -> History:
            return stack.enter_context(open_history(project, all_projects=all_projects, warnings=warnings))

        @cache
        def by_id(all_projects: bool) -> dict[str, Turn | None]:
            turns: dict[str, Turn | None] = {}
            for turn in history(all_projects).turns():
                turns[turn.message_id] = None if turn.message_id in turns else turn
            return turns

        def find(ref: str) -> Message | None:
            pairs = [
                (ref[:at], ref[at + 1 :]) for at, character in enumerate(ref[:1_000]) if character == "/"
            ]
            for everywhere in (False, True):
                found = filter(None, (history(everywhere).turn(*pair) for pair in pairs))
                if turn := next(found, None) or by_id(everywhere).get(ref):
                    return message_of(turn)
            return None

        yield find
