"""The lines that a user may paste into a host's settings or a crontab. We edit neither."""

import os
import shlex
from pathlib import Path

from mce.integrations.install import Place
from mce.integrations.install_files import NAME
from mce.project import claude_home, shared_state_dir

# Cron starts with none of these, and each of them moves something that a dream reads.
_CARRIED = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "MCE_STATE_DIR", "XDG_CACHE_HOME")


def invocation(place: Place) -> str:
    """What the user types in the host."""
    if place.host != "codex":
        return f"/{NAME}"
    # Codex follows a link, finds the plugin's manifest above it, and adds the plugin's name.
    return f"${NAME}:{NAME}" if place.folder.is_symlink() else f"${NAME}"


def hook_settings(place: Place) -> dict[str, object]:
    launcher = shlex.quote(str(place.folder / "bin" / "mce"))
    events = {"SessionStart": "session-start", "Stop": "stop"}
    return {
        event: [{"hooks": [{"type": "command", "command": f"{launcher} hook {name}"}]}]
        for event, name in events.items()
    }


def cron_line(place: Place, project: Path | None) -> str:
    folders = {name: os.path.expanduser(value) for name in _CARRIED if (value := os.environ.get(name))}
    words = [f"{name}={shlex.quote(os.path.abspath(folder))}" for name, folder in folders.items()]
    which = ["--repo-root", str(project)] if project else ["--all"]
    words.append(shlex.join([str(place.folder / "bin" / "dream-nightly.sh"), *which]))
    # To cron, a bare % ends the command, even inside quotes.
    return "17 3 * * * " + " ".join(words).replace("%", r"\%")


def codex_line() -> str:
    """Starts Codex with our state folders writable. Its sandbox ignores a folder that is not there."""
    folders = [str(shared_state_dir())]
    if not os.environ.get("MCE_STATE_DIR"):
        folders.append(str(claude_home() / "projects"))
    flags = [word for folder in folders for word in ("--add-dir", folder)]
    return f"mkdir -p -m 700 {shlex.join(folders)} && codex {shlex.join(flags)}"
