"""The mirror's part of a sync."""

from cavemem.base.project import Place, places_of
from cavemem.ingest import live_transcripts
from cavemem.privacy.pauses import Pauses
from cavemem.store import Store
from cavemem.team.connection import Server
from cavemem.team.membership import Membership
from cavemem.team.mirror import fetching, sending, switch
from cavemem.team.replies import Mirrored

NOTICE = "team mirror notice"  # a variable of the store
_DELETED = (
    "The mirror is off, because its copy on the server was deleted. `cavemem team mirror on` "
    "starts it again."
)
_EVERYWHERE = Place("", "")


def run(store: Store, server: Server, quiet_for: int) -> Mirrored | None:
    """None if the mirror is off. A session's transcript is read once it is `quiet_for` this long."""
    membership = Membership.read(store.home)
    id_ = switch.on_server(server) if membership.mirror else None
    if id_ is None:
        if membership.mirror:  # sending more would undo what the user did on another machine
            store.variables[NOTICE] = _DELETED
            membership._replace(mirror=False).save(store.home)
        if store.outbox.is_open():
            switch.stop(store)
        return None
    mirror = switch.prepared(store, id_)
    live_transcripts.catch_up_everywhere(store, quiet_for)
    sent, received = sending.send(store, server, mirror), 0
    if not Pauses(store.home).is_on(_EVERYWHERE):
        report = fetching.fetch(store, server, mirror)
        received = report.added + report.updated + report.forgotten
    if received:  # merging may have changed more, such as a summary that quoted a deletion
        sending.send(store, server, mirror)
    return {"sent": sent, "received": received, "waiting": store.outbox.count()}


def is_paused(store: Store) -> bool:
    """Whether capture is, in some project or in all."""
    places = [_EVERYWHERE]
    for project in store.projects.every():
        places += places_of(project.name, project.paths, project.remotes)
    return any(Pauses(store.home).is_on(place) for place in places)
