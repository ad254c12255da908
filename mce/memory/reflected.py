"""What we remember of reflecting on a subagent: a small file for each, in the state folder."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from mce.errors import MceError
from mce.files import read_if_there, write_atomically
from mce.memory.load import Memory
from mce.memory.subagents import Agent, Entry, find_agent
from mce.project import Project

FOLDER = "subagents"


@dataclass
class Bookmark:
    seen: list[str] = field(default_factory=list)
    """The entries of reports that were answered."""
    shown: list[str] = field(default_factory=list)
    """Those of the last report."""
    report: str = ""
    proposals: int = 0
    """How many findings the ledger had for the agent at that report."""
    steps: list[Entry] = field(default_factory=list)
    """The transcripts' entries that a finding may cite. Hosts delete transcripts."""


def _path(project: Project, agent: Agent) -> Path:
    return project.output_dir / FOLDER / f"{agent.name}.json"


def load_bookmark(project: Project, agent: Agent) -> Bookmark:
    """Without one, every entry is new. The decisions are in the ledger, and hold all the same."""
    return _parse(read_if_there(_path(project, agent)) or b"")


def without_steps(data: bytes, is_unwanted: Callable[[str], bool]) -> bytes:
    """A bookmark's file less the steps with such text; empty if it has none."""
    bookmark = _parse(data)
    kept = replace(bookmark, steps=[each for each in bookmark.steps if not is_unwanted(each.text)])
    return b"" if kept == bookmark else json.dumps(asdict(kept)).encode()


def _parse(data: bytes) -> Bookmark:
    try:
        bookmark = Bookmark(**json.loads(data))
        return replace(bookmark, steps=[Entry(*each) for each in bookmark.steps])
    except (ValueError, TypeError):
        return Bookmark()


def save_bookmark(project: Project, agent: Agent, bookmark: Bookmark) -> None:
    write_atomically(_path(project, agent), json.dumps(asdict(bookmark)).encode())


def reflected_agents(project: Project) -> list[Agent]:
    agents = []
    for path in sorted((project.output_dir / FOLDER).glob("*.json")):
        with suppress(MceError):
            agents.append(find_agent(project, path.stem))
    return agents


def with_personas(project: Project, memory: Memory) -> Memory:
    """`memory` with the personas that a proposal may be about."""
    found = [a.persona for a in reflected_agents(project) if a.persona.path not in memory.instruction_paths]
    return replace(memory, personas=found) if found else memory
