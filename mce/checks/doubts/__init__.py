"""Doubts: lines that may be wrong, where only a reader can tell."""
