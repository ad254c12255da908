"""The audit: what a reader is asked, and what becomes of the answers."""
