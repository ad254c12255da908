"""The dependencies that the project once declared, and no manifest does now."""

import re
from functools import cache, partial
from typing import Any

from mce import git
from mce.errors import GitError
from mce.evidence.code import ONLY_CODE
from mce.evidence.declared.packages import OWN_NAME, is_manifest
from mce.evidence.declared.titles import title_key, title_keys
from mce.evidence.declared.versions import Versions
from mce.evidence.past import Past
from mce.evidence.verdict import Verdict
from mce.history import log
from mce.history.commit import Commit
from mce.workspace import Workspace

MAX_COMMITS = 500
MAX_MANIFESTS = 200

_OFTEN_REPLACED = ("requirements.txt", "Pipfile")
_NAME = re.compile(r"@?[A-Za-z][\w./-]*+")
# These may name a package that the project no longer uses. `CMakeLists.txt` is a use.
_NO_USE = (*(spec for spec in ONLY_CODE if spec != ":!*.txt"), ":!*-lock.*")


class Dependencies:
    def __init__(self, workspace: Workspace) -> None:
        self._past = workspace.shared(Past)
        self._versions = workspace.shared(Versions)
        self._history = workspace.history
        self._removed_since = cache(self._removed)
        self.is_still_named = cache(self._is_still_named)

    @property
    def removed(self) -> dict[str, Verdict]:
        """By the key of each title. `was` is the manifest, and `now` the package's name in it."""
        return self._removed_since(self._history.since)

    def _removed(self, since: int) -> dict[str, Verdict]:
        """What went before the documents were written cannot have outdated them."""
        if not (self._past.head and any(map(is_manifest, self._versions.files.paths))):
            return {}
        try:
            rows = self._past.memo.get(f"removed dependencies {since}", partial(self._removals, since))
        except GitError:
            return {}
        return {
            key: Verdict("deleted", Commit(*commit), path, name)
            for name, commit, path in reversed(rows)
            for key in title_keys(name)
            if key not in self._versions.homes and not name.startswith("@types/")
        }

    def _removals(self, since: int) -> list[Any]:
        """Newest first. Only a commit whose patch took out an unknown name has its manifests parsed."""
        files = self._versions.files
        paths = files.among(filter(is_manifest, {*_OFTEN_REPLACED, *files.paths}))
        specs = [f":(top,literal){path}" for path in paths[:MAX_MANIFESTS]]
        seen = {name for path in files.paths for name in files.at("HEAD", path)}
        rows = []
        selection = (f"--max-count={MAX_COMMITS}", f"--max-age={since}", "--no-merges", "HEAD", "--", *specs)
        for patch in log.read_patches(self._past.top, *selection, side="removed"):
            if names := set(_NAME.findall(log.decode(b"".join(patch.lines)))) - seen:
                sha = patch.commit.sha
                before, after = files.at(f"{sha}^", patch.path), files.at(sha, patch.path)
                if not after and self._past.source(sha, patch.path):
                    continue  # It could not be read.
                gone = names.intersection(before).difference(after, [OWN_NAME])
                rows += [(name, patch.commit, patch.path) for name in sorted(gone)]
                seen |= gone
        return rows

    def _is_still_named(self, title: str) -> bool:
        """Whether any code or setting holds a title, in any case. Redis outlives the package `redis`."""
        pattern = "[-_. /]?".join(re.findall(r"[a-z0-9]+", re.sub(r"\.js$", "", title.lower())))
        pattern = pattern if len(title_key(title)) > 4 else f"(^|[^a-z]){pattern}([^a-z]|$)"
        command = ("grep", "-qiIE", "-e", pattern, "HEAD", "--", *_NO_USE)
        try:
            answer = self._past.memo.get(f"named {pattern}", lambda: git.answer(self._past.top, *command))
        except GitError:
            return True
        return answer is not None
