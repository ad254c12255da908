"""Whose memories they are: an organisation and a repository, as ids that Mem0 takes."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from mce import git
from mce.errors import MceError
from mce.project import Project, find_checkout
from mce.redact import redact

_LONGEST_NAME = 200
_LOCAL_HOPS = 5
_LONGEST_URL = 4_000
_URL = re.compile(r"[a-z][\w+.-]*://(?:.*@)?(?P<host>[^/@]+?)(?::\d*)?/(?P<path>[^?#]*).*", re.IGNORECASE)
_SCP = re.compile(r"(?:.*@)?(?P<host>[^/:\\]{2,}):(?!//)(?P<path>.*)")


class Scope(NamedTuple):
    org: str
    repository: str

    @property
    def ids(self) -> dict[str, str]:
        """Mem0 has no org, refuses spaces and reads `*` as everyone. Escaping keeps distinct names apart."""
        return {"user_id": quote(self.org, safe="/@"), "agent_id": quote(self.repository, safe="/@")}


def scope_of(project: Project, org: str) -> Scope:
    chosen = os.environ.get("MCE_REPO_ID")
    repository = _name(chosen, "MCE_REPO_ID") if chosen else _repository(project.memory_root, _LOCAL_HOPS)
    return Scope(_name(org, "--org"), repository)


def _name(written: str, source: str) -> str:
    name = written.strip()
    if name == "*":
        raise MceError(f"{source} cannot be `*`, which Mem0 reads as everyone", hint="Give one name.")
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise MceError(f"{source} must be a name of 1 to {_LONGEST_NAME} printable characters")
    if redact(name) != name:
        raise MceError(f"{source} looks like a credential", hint="Give a name, such as `acme`.")
    return name


def _repository(folder: Path, hops: int) -> str:
    """The remote's host and path, which all clones share, whatever their protocol and login."""
    is_git = find_checkout(folder) is not None or (folder / "HEAD").is_file()
    remotes = (git.ask(folder, "remote") or "").split() if is_git else []
    url = remotes and git.ask(folder, "remote", "get-url", "--", min(remotes, key=lambda r: r != "origin"))
    url = url and url[:_LONGEST_URL]
    if url and not url.startswith("file://") and (parts := _URL.fullmatch(url) or _SCP.fullmatch(url)):
        path = unquote(parts["path"]).strip("/").removesuffix(".git")
        return redact(f"{parts['host']}/{path}").lower()
    if url and hops and (source := (folder / url.removeprefix("file://")).resolve()).is_dir():
        return _repository(source.parent if source.name == ".git" else source, hops - 1)
    # Copies of one template share their first commit, and two machines may have the same path.
    first = git.ask(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD") if is_git else None
    digest = hashlib.sha256(os.fsencode(f"{folder}\0{first or ''}")).hexdigest()[:12]
    return f"local/{redact(folder.name)}-{digest}"
