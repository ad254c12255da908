"""GitHub Copilot."""

from pathlib import Path

from mce.hosts.host import SHARED_RULES, Host

HOST = Host(
    "Copilot",
    home=lambda: Path.home() / ".copilot",
    file_names=(SHARED_RULES,),
    at_root=(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
    in_home=("copilot-instructions.md", "instructions/**/*.instructions.md"),
)
