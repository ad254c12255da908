"""The checks as a linter: what `mce check` runs and prints."""
