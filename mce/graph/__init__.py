"""The code graph: a repository's files, symbols, edges and history in one SQLite file. It is only a cache.

Users know it by the command `mce index`, so messages call it the index. Names in the code say `graph`, and
keep `index` for a store's list of notes, such as `MEMORY.md`.
"""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told a stage's name, how much of it is done, and its total."""
