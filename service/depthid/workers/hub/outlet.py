"""How the hub reaches the outside without knowing of it."""

from collections.abc import Collection, Sequence

from depthid.domain.messages import Preview, TrackPatch
from depthid.store.history import StoredEvent


class Outlet:
    """Such as the WebSockets, or MQTT. Each overrides what concerns it, and is called from the hub's threads."""

    def send_events(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        """These have been committed. `with_snapshot` says that something has changed which no event tells of."""

    def send_preview(self, preview: Preview) -> None:
        """A picture from one of the `watched_sensors`."""

    def watched_sensors(self) -> Collection[str]:
        return ()

    def send_patch(self, patch: TrackPatch) -> None:
        """A view of a track that this outlet or another has asked for."""

    def wanted_tracks(self) -> Collection[tuple[str, int]]:
        """By sensor and track. It is asked four times a second."""
        return ()

    def erase(self, person_ids: Collection[str]) -> None:
        """Raises UnreachableError unless nothing of these people is left."""

    def close(self) -> None:
        """The hub has sent its last events."""
