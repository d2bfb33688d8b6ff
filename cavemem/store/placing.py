"""Deciding which checkout a folder is, and which project that belongs to. Nothing here does I/O."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cavemem.base.remotes import is_same_repository


class Checkout(NamedTuple):
    """A repository on this machine, with all its worktrees; or outside git, a folder."""

    path: str
    born: int = 0  # its stamp, which a move keeps; 0 if it has none
    address: str = ""  # of its remote
    first_commit: str = ""
    project: int = 0
    id: int = 0
    remote: str = ""  # as it is spelled
    is_pinned: bool = False  # the user has chosen its project
    is_displaced: bool = False  # another checkout has taken its path
    doubt: int = 0  # another project, to which it may belong


class Claim(NamedTuple):
    """What another machine, a team or another tool has said of a project."""

    project: int
    paths: Sequence[str] = ()
    remotes: Sequence[str] = ()
    name: str = ""  # given only if nothing else is known


class Placement(NamedTuple):
    checkout: Checkout | None  # the known one that it is
    project: int  # 0 for a new one
    doubt: int = 0


IsThere = Callable[[Checkout], bool]  # whether a checkout is still at its path


def place(
    seen: Checkout, known: Sequence[Checkout], claims: Sequence[Claim], is_there: IsThere
) -> Placement:
    same = _recognised(seen, known, is_there)
    others = [one for one in known if one != same]
    sharing = [one.project for one in others if is_same_repository(seen.address, one.address)]
    sharing.sort()  # of those that the user has split, the original comes first
    sharing += [
        claim.project
        for claim in claims
        if any(is_same_repository(seen.address, remote) for remote in claim.remotes)
    ]
    by_remote = next(iter(sharing), 0)
    if same is None:
        project = by_remote or _claimed(seen, claims, is_there)
        return Placement(None, project, 0 if project else _lookalike(seen, known, is_there))
    is_unchanged = seen.address == same.address or is_same_repository(seen.address, same.address)
    # What a transcript or the spool says of the past does not overrule a remote that is known.
    is_outdated = bool(same.address) and not is_there(seen)
    if is_unchanged or is_outdated or same.is_pinned or same.project in sharing:
        return Placement(same, same.project, same.doubt)
    # Earlier clones at its own path are its past, and go where it goes.
    companions = [one for one in others if one.project == same.project and one.path != same.path]
    if not companions or not same.address:
        return Placement(same, by_remote or same.project)
    # If the others are gone, their remotes can no longer show that the repository was only renamed.
    may_be_renamed = not by_remote and not any(map(is_there, companions))
    return Placement(same, by_remote, same.project if may_be_renamed else 0)


def _recognised(seen: Checkout, known: Sequence[Checkout], is_there: IsThere) -> Checkout | None:
    stamped = [one for one in known if seen.born and one.born == seen.born]
    for one in stamped:
        if one.path == seen.path:
            return one
    # A stamp that several have was copied, and proves nothing.
    if len(stamped) == 1 and not (is_there(stamped[0]) and is_there(seen)):
        return stamped[0]
    for one in known:
        if one.path != seen.path or one.is_displaced:
            continue
        if not seen.born and not is_there(seen):
            return one
        if not one.born and (not one.address or is_same_repository(one.address, seen.address)):
            return one
    return None


def _claimed(seen: Checkout, claims: Sequence[Claim], is_there: IsThere) -> int:
    for claim in claims:
        is_another = claim.remotes and (seen.address or (seen.born and is_there(seen)))
        if seen.path in claim.paths and not is_another:
            return claim.project
    name = os.path.basename(seen.path.replace("\\", "/"))
    return next((claim.project for claim in claims if claim.name and claim.name == name), 0)


def _lookalike(seen: Checkout, known: Sequence[Checkout], is_there: IsThere) -> int:
    """The project from which it may have been copied, or moved without its stamp."""
    if not is_there(seen):
        return 0
    folder, name = os.path.split(seen.path)
    for one in reversed(known):
        if seen.address and one.address:  # they differ, or it would have joined that project
            continue
        is_copy = seen.born and seen.born == one.born
        if is_copy or (seen.first_commit and seen.first_commit == one.first_commit):
            return one.project
        if one.first_commit or one.path == seen.path:
            continue
        is_beside = not (seen.born or one.born) and os.path.dirname(one.path) == folder
        if (is_beside or os.path.basename(one.path) == name) and not is_there(one):
            return one.project
    return 0
