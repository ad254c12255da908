"""Which files of a folder a scan reads, and why it leaves out the rest."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from mce import git
from mce.checkout import BUILD_FOLDERS, TOOL_FOLDERS, matching_ignore_rules
from mce.errors import GitError, MceError
from mce.memory.own_output import is_own_output
from mce.project import OWN_FOLDER, find_checkout

MAX_ENTRIES = 100_000
MAX_DEPTH = 64
OURS = "our own output"

LeftOut = defaultdict[str, list[str]]
"""Paths by the reason. A folder ends in a slash and stands for all that it holds."""

_HEAVY_FOLDERS = TOOL_FOLDERS | BUILD_FOLDERS | {"vendor", "Pods"}
_GENERATED = re.compile(r".*(\.lock|-lock\.(json|yaml)|\.min\.(js|css)|\.(js|css)\.map)|go\.sum", re.S)
_CREDENTIALS = re.compile(
    r"\.env([._-].*|rc)?|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|tfvars|tfstate(\.backup)?)"
    r"|id_(rsa|dsa|ecdsa|ed25519).*|[._](netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf)"
    r"|\.(ssh|aws|azure|gnupg|kube|docker)|kubeconfig|(auth|token|oauth_creds)\.json"
    r"|(client_secret|service[_-]account).*\.json"
    r"|(.*[._-])?(credentials?|secrets?|passwords?)(\.(json|ya?ml|toml|ini|txt|xml|csv|properties))?",
    re.I | re.S,
)


def list_folder(root: Path, own: Collection[Path], left_out: LeftOut) -> list[str]:
    """The regular files below `root`, the shallowest first. No symbolic link is followed."""
    files: list[str] = []
    seen = 0
    with tempfile.TemporaryDirectory(prefix="code-dreaming-") as scratch:
        spare = Path(scratch)
        git.run(spare, "init", "-q", "--bare", "--template=")
        checkout = find_checkout(root)
        # A folder that is asked for by name is read even if the checkout around it ignores it.
        top = checkout.top if checkout and not _ignored(checkout.top, [root], spare) else root
        level = {top: [root]}
        while level:
            below: defaultdict[Path, list[Path]] = defaultdict(list)
            for top, folders in level.items():
                entries = [entry for folder in folders for entry in _entries(root, folder, left_out)]
                if (seen := seen + len(entries)) > MAX_ENTRIES:
                    cause = f"{root} holds more than the limit of {MAX_ENTRIES:,} files and folders"
                    raise MceError(cause, hint="Scan a part of it.")
                ignored = _ignored(top, [Path(entry.path) for entry in entries], spare)
                for entry in entries:
                    path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
                    name = path.relative_to(root).as_posix() + ("/" if is_folder else "")
                    reason = OURS if path in own else _obstacle(entry, name)
                    if not reason and path in ignored:
                        reason = "ignored"
                    if not reason and is_folder and _is_heavy(path, top):
                        reason = "heavy"
                    if reason:
                        left_out[reason].append(name)
                    elif is_folder:
                        below[path if os.path.lexists(path / ".git") else top].append(path)
                    else:
                        files.append(name)
            level = below
    return sorted(files, key=lambda name: (name.count("/"), name))


def _entries(root: Path, folder: Path, left_out: LeftOut) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return sorted((entry for entry in listing if entry.name != ".git"), key=lambda each: each.name)
    except OSError as error:
        if folder == root:
            raise MceError(f"{root} cannot be read: {error.strerror}") from None
        left_out["unreadable"].append(f"{folder.relative_to(root).as_posix()}/")
        return []


def _obstacle(entry: os.DirEntry[str], name: str) -> str:
    if entry.is_symlink():
        return "symbolic link"
    if entry.name == OWN_FOLDER or is_own_output(Path(entry.path)):
        return OURS
    if _CREDENTIALS.fullmatch(entry.name):
        return "credentials"
    if entry.is_dir():
        return f"deeper than {MAX_DEPTH} folders" if name.count("/") > MAX_DEPTH else ""
    if not entry.is_file():
        return "not a regular file"
    return "heavy" if _GENERATED.fullmatch(entry.name) else ""


def _is_heavy(folder: Path, top: Path) -> bool:
    if folder.name in ("build", "target"):  # Also common names for a package of source code.
        return not (os.path.lexists(top / ".git") and git.ask(folder, "ls-files"))
    return folder.name in _HEAVY_FOLDERS or os.path.lexists(folder / "pyvenv.cfg")


def _ignored(top: Path, paths: list[Path], spare: Path) -> set[Path]:
    """What git's rules ignore. Where `top` is no checkout that git will read, `spare` stands in as one."""
    names = [path.relative_to(top).as_posix() for path in paths if path != top]
    if not names:
        return set()

    def ask() -> set[Path]:
        return {top / name for name in matching_ignore_rules(top, names)}

    if os.path.lexists(top / ".git"):
        with suppress(GitError):
            return ask()
    with git.using(spare, top):
        return ask()
