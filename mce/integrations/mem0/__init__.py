"""Sending verified notes to Mem0, and finding them there."""
