"""The stores at fixed places in a project: the hosts', and those of no host. Hooks use this."""

from mce.hosts import HOSTS
from mce.hosts.host import EPISODE_FOLDERS, StorePlace
from mce.project import OWN_FOLDER

IN_PROJECT = (
    *(place for host in HOSTS.values() for place in host.store_places),
    StorePlace("agent-state/*/memory", "subagent", "a subagent's own state"),
    *(
        StorePlace(f"{parent}{name}", "episodes", "a folder of episodes")
        for parent in ("", f"{OWN_FOLDER}/", "memory/")
        for name in EPISODE_FOLDERS
    ),
)
