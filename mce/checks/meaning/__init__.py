"""What sentences say, as far as words alone can tell: which pairs share a subject, and which disagree."""
