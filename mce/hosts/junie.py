"""JetBrains' Junie."""

from mce.hosts.host import SHARED_RULES, Host

HOST = Host(
    "Junie", at_root=(".junie/guidelines.md", f".junie/{SHARED_RULES}"), skill_folders=(".junie/skills",)
)
