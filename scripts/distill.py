#!/usr/bin/env python3
"""Runs `mce distill`."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    launcher = Path(__file__).resolve().parent.parent / "bin" / "mce"
    os.execv("/bin/sh", ["sh", str(launcher), "distill", *sys.argv[1:]])
