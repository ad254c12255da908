"""What was said and run in past conversations. All text is redacted, and all times are in UTC."""

from datetime import datetime
from typing import NamedTuple

from mce.hosts.transcripts.events import Kind, Outcome


class Turn(NamedTuple):
    row: int
    """Grows with each turn stored and is never reused."""
    host: str
    """`claude-code`, `codex`, `gemini`, or for a trajectory also `plain` or `markdown`."""
    conversation_id: str
    message_id: str
    time: datetime
    workspace: str
    """The project's folder. Worktrees and sub-folders count as the project."""
    text: str
    own_words: str
    """`text` without pastes, code blocks and quotes. Only this may give a signal."""
    previous: str
    """The end of what the assistant said last."""
    kind: Kind = "prompt"
    given: bool = False
    """It comes from a trajectory, so it is there only while that is named."""


class ToolCall(NamedTuple):
    row: int
    host: str
    conversation_id: str
    call_id: str
    time: datetime
    workspace: str
    tool: str
    """`Bash` for every host's shell."""
    command: str
    file: str
    outcome: Outcome
    error: str
    """The start and end of a failure's output. A command's begins with the line `Exit code N`."""
    agent: str
    """The subagent's name, if one made the call."""

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def failed(self) -> bool:
        """A call that was interrupted, or whose end is unknown, neither passed nor failed."""
        return self.outcome == "failed"


class Conversation(NamedTuple):
    host: str
    id: str
    workspace: str
    path: str
    """The transcript, which the host may have deleted since."""
    started: datetime
    ended: datetime
    headless: bool
    parent: str
    """For a subagent, the conversation that started it."""
    agent: str
    last_text: str
    """The end of what the assistant said last."""
    turns: int
    """How many turns a person took."""
