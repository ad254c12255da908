"""Cursor."""

from mce.hosts.host import SHARED_RULES, Host

HOST = Host("Cursor", file_names=(SHARED_RULES,), at_root=(".cursor/rules/**/*.mdc", ".cursorrules"))
