#!/usr/bin/env python3
"""Runs `mce pending`: should_run.py pending|pending-status|clear-pending"""

import os
import sys
from pathlib import Path

ACTIONS = {"pending": "set", "pending-status": "status", "clear-pending": "clear"}

if __name__ == "__main__":
    launcher = Path(__file__).resolve().parent.parent / "bin" / "mce"
    os.execv("/bin/sh", ["sh", str(launcher), "pending", *(ACTIONS.get(word, word) for word in sys.argv[1:])])
