"""The index: a repository's files, symbols, edges and history in one SQLite file. It is only a cache."""
