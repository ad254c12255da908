"""Learning from past work."""
