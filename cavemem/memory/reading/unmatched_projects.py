"""Projects from other machines that may be the same as one here. Without a remote, only the user knows."""

from cavemem.store import Store


def advice(store: Store, name: str = "") -> list[str]:
    """How to join each such project, or each of this name."""
    found = []
    for project in store.projects.every():
        if project.remotes or (name and project.name.casefold() != name.casefold()):
            continue
        latest = store.sessions.only_elsewhere(project.id)
        if latest and latest.elsewhere and not project.merged:
            # Several projects can have one name, so the folder says which is meant.
            folder = f"in {latest.worktree} " if latest.worktree else ""
            found.append(
                f"The project {project.name}, {folder}on {latest.elsewhere.name}, has no git remote, so it "
                "cannot be matched with a folder here. To join the two, run this in the project's "
                f"folder on this machine: `cavemem project merge {project.uuid}`"
            )
    return found
