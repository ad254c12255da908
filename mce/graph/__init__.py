"""The index: a repository's files, symbols, edges and history in one SQLite file. It is only a cache."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told a stage's name, how much of it is done, and its total."""
