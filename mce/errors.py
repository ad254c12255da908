"""Failures that the user can act on. Any other exception is a bug."""


class MceError(Exception):
    """A refusal or failure, with its cause and, where there is one, the next step."""

    def __init__(self, cause: str, *, hint: str = "") -> None:
        super().__init__(cause)
        self.hint = hint


class GitError(MceError):
    """Git is missing, or a git command failed."""
