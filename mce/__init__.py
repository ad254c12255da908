"""code-dreaming: a garbage collector for coding agents' memory, with the code as the root set."""

__version__ = "0.1.0"
