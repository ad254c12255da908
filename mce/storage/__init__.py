"""What we keep on disk: the users' data, and one cache that can be deleted."""
