"""Cline. Its `.clinerules` is a file or a folder."""

from mce.hosts.host import Host, by_paths

HOST = Host(
    "Cline",
    at_root=(".clinerules", ".clinerules/**/*.md", ".clinerules/**/*.txt", ".cline/rules/**/*.md"),
    loading=by_paths,
    skill_folders=(".cline/skills", ".clinerules/skills"),
    commands=(".clinerules/workflows/**/*.md",),
)
