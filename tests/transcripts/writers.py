"""Write transcripts where the hosts would, in the current (throwaway) home.

    claude_session(root, ["Fix it.", Reply("Done."), Run("pytest", 1, "boom"), "No, use uv."])

A string is a person's turn. Writing to the same `session` again appends, as a resume does. The message id
of the step at index N of a new session is `<session>-N`.
"""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from mce.project import host_folder


class Reply(NamedTuple):
    text: str


class Run(NamedTuple):
    """A shell command or, in Claude Code with another `tool`, that tool on the file `command`."""

    command: str
    exit_code: int = 0
    output: str = ""
    tool: str = "Bash"


def append(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _numbered(path, session, steps, when):
    start = len(path.read_bytes().splitlines()) if path.exists() else 0
    when = when or datetime.now(UTC)
    for number, step in enumerate(steps):
        yield f"{session}-{start + number}", (when + timedelta(milliseconds=number)).isoformat(), step


def claude_session(cwd, steps, *, session=None, when=None, agent=None, headless=False):
    """Returns the file. With `agent`, it is that subagent's, and its conversation id is `agent-<session>`."""
    session = session or str(uuid.uuid4())
    folder = host_folder(Path(cwd))
    path = folder / (f"parent/subagents/agent-{session}.jsonl" if agent else f"{session}.jsonl")
    common = {"sessionId": session, "cwd": str(cwd), "entrypoint": "sdk-cli" if headless else "cli"}
    if agent:
        common |= {"sessionId": "parent", "isSidechain": True, "agentId": session, "attributionAgent": agent}
    records = []
    for name, time, step in _numbered(path, session, steps, when):
        if isinstance(step, Run):
            shell = step.tool == "Bash"
            given = {"command" if shell else "file_path": step.command}
            output = f"Exit code {step.exit_code}\n{step.output}" if step.exit_code and shell else step.output
            result = {"tool_use_id": name, "content": output, "is_error": bool(step.exit_code)}
            said = [
                ("assistant", [{"type": "tool_use", "id": name, "name": step.tool, "input": given}]),
                ("user", [{"type": "tool_result", **result}]),
            ]
        elif isinstance(step, Reply):
            said = [("assistant", [{"type": "text", "text": step.text}])]
        else:
            said = [("user", step)]
        for index, (role, content) in enumerate(said):
            message = {"role": role, "content": content}
            records.append(
                {"type": role, "uuid": name + "r" * index, "timestamp": time, "message": message, **common}
            )
    return append(path, records)


def codex_session(cwd, steps, *, session=None, when=None, headless=False):
    """Returns the file."""
    session = session or str(uuid.uuid4())
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    path = home / "sessions/2026/01/01" / f"rollout-2026-01-01T00-00-00-{session}.jsonl"
    records = []
    if not path.exists():
        about = {
            "id": session,
            "cwd": str(cwd),
            "source": "exec" if headless else "vscode",
            "history_mode": "paginated",
        }
        records.append(
            {"timestamp": (when or datetime.now(UTC)).isoformat(), "type": "session_meta", "payload": about}
        )
    for name, time, step in _numbered(path, session, steps, when):
        if isinstance(step, Run):
            item = {
                "type": "CommandExecution",
                "command": ["/bin/bash", "-lc", step.command],
                "exit_code": step.exit_code,
                "aggregated_output": step.output,
            }
        elif isinstance(step, Reply):
            item = {"type": "AgentMessage", "content": [{"type": "Text", "text": step.text}]}
        else:
            item = {"type": "UserMessage", "content": [{"type": "text", "text": step}]}
        payload = {"type": "item_completed", "item": {"id": name, **item}}
        records.append({"timestamp": time, "type": "event_msg", "payload": payload})
    return append(path, records)
