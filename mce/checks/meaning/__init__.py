"""Comparing sentences: which share a subject, and which widen an "only" rule."""
