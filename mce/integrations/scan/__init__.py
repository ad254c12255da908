"""`mce scan`: a folder as a trajectory for a dream."""
