"""OpenCode. It reads `AGENTS.md`, and the files that its settings list as `instructions`."""

import re
from pathlib import Path

from mce.decoding import from_json, plain_text
from mce.files import is_within
from mce.hosts.host import MAX_SETTINGS_BYTES, SHARED_RULES, Host, PassedOver

_SETTINGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


def _listed(root: Path, passed_over: list[PassedOver]) -> list[str]:
    patterns = []
    for path in (root / name for name in _SETTINGS):
        try:
            if not (path.is_file() and is_within(path, root)) or path.stat().st_size > MAX_SETTINGS_BYTES:
                continue
            text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", plain_text(path.read_bytes())))
            settings = from_json(text.encode())
        except (OSError, ValueError, RecursionError) as error:
            passed_over.append(PassedOver(path, f"not read, nor the instructions that it lists: {error}"))
            continue
        if isinstance(settings, dict) and isinstance(listed := settings.get("instructions"), list):
            patterns += [each for each in listed if isinstance(each, str)]
    return patterns


HOST = Host(
    "OpenCode",
    home=lambda: Path.home() / ".config" / "opencode",
    listed=_listed,
    in_home=(SHARED_RULES,),
    skill_folders=(".opencode/skills", ".opencode/skill"),
    commands=(".opencode/commands/**/*.md", ".opencode/command/**/*.md"),
    subagents=(".opencode/agents/**/*.md", ".opencode/agent/**/*.md"),
)
