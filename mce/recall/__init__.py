"""Putting memory to use: finding the notes that bear on a task, checked against the code."""
