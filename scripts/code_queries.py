"""Re-exports `CodeQueries`, which needs only the standard library."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mce import CodeQueries

__all__ = ["CodeQueries"]
