"""A commit, as findings name it."""

import time
from typing import NamedTuple


class Commit(NamedTuple):
    sha: str
    time: int
    subject: str
    """With no secret and no e-mail address."""

    @property
    def stamp(self) -> str:
        """Its short id and its day."""
        return f"{self.sha[:7]}, {time.strftime('%Y-%m-%d', time.gmtime(self.time))}"
