"""What needs a decision: proposals, and patches for the files that we never edit."""
