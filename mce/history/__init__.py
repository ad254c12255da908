"""What git recorded: commits, renames, removals and blame. Paths are relative to the top of the checkout."""
