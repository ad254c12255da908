"""The table of hosts: the agents and tools whose files we read, and what follows from it.

A new host is a module here with a `HOST`, and its name in `_MODULES`. Hooks import this, so a host's module
imports little; its transcript reader is a module of `transcripts/`, which is loaded only when needed.
"""

from importlib import import_module
from pathlib import PurePosixPath

from mce.hosts.host import Host

_MODULES = (
    "claude",
    "codex",
    "gemini",
    "cursor",
    "copilot",
    "windsurf",
    "cline",
    "roo",
    "kiro",
    "junie",
    "opencode",
    "serena",
    "memory_bank",
)
HOSTS: dict[str, Host] = {name: import_module(f"mce.hosts.{name}").HOST for name in _MODULES}

DEFAULT_HOST = "claude"
"""It keeps the native memory, and gets the skill if no host is set up."""
RULE_HOSTS = {name: host.rules for name, host in HOSTS.items() if host.rules}
SKILL_HOSTS = {name: host.skill for name, host in HOSTS.items() if host.skill}

FILE_NAMES = tuple(dict.fromkeys(name for host in HOSTS.values() for name in host.file_names))
"""The instruction files that may stand in any folder, as their hosts spell them."""
LOWER_NAMES = frozenset(name.lower() for name in FILE_NAMES)
GUIDE_NAMES = LOWER_NAMES | {
    PurePosixPath(place).name.lower() for host in HOSTS.values() for place in host.at_root if "*" not in place
}
"""In lower case, the instruction files that are about all of a project or folder, and not one topic."""


def hosts_that_read(file_name: str) -> list[Host]:
    """The hosts that load a file of this name, in any letter case."""
    return [host for host in HOSTS.values() if file_name.lower() in map(str.lower, host.file_names)]


def is_instruction_name(file_name: str) -> bool:
    """`AGENTS.md` and `AGENTS.MD` are instruction files, but `agents.md` is more likely about agents."""
    stem = file_name.partition(".")[0]
    return file_name.lower() in LOWER_NAMES and any(stem == name.partition(".")[0] for name in FILE_NAMES)


def follows_imports(name: str) -> bool:
    """An empty name stands for every host, and not all of them follow `@` imports."""
    return name in RULE_HOSTS and RULE_HOSTS[name].follows_imports
