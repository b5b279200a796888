"""Topics hold ids, never names: a name may have / + # in it, and must be erasable."""

from depthid.config.api import MqttSettings


class Topics:
    def __init__(self, settings: MqttSettings) -> None:
        self._prefix, self._discovery_prefix = settings.topic_prefix, settings.discovery_prefix
        self.node = settings.topic_prefix.replace("/", "_")
        self.status = f"{self._prefix}/status"
        self.events = f"{self._prefix}/events"
        self.activity = f"{self._prefix}/activity"
        self.occupancy = f"{self._prefix}/occupancy"

    def person(self, person_id: str) -> str:
        return f"{self._prefix}/people/{person_id}"

    def sighting(self, person_id: str) -> str:
        return f"{self._prefix}/sightings/{person_id}"

    def zone(self, zone_id: int | str) -> str:
        return f"{self._prefix}/zones/{zone_id}"

    def sensor(self, name: str) -> str:
        return f"{self._prefix}/sensors/{name}"

    def pause(self, name: str) -> str:
        return f"{self.sensor(name)}/pause"

    def discovery(self, component: str, entity: str) -> str:
        return f"{self._discovery_prefix}/{component}/{self.node}/{entity}/config"

    def about(self, person_id: str) -> list[str]:
        """The topics that are this person's alone."""
        entities = (("binary_sensor", "person"), ("sensor", "room"), ("sensor", "seen"))
        announced = (self.discovery(component, f"{kind}_{person_id}") for component, kind in entities)
        return [self.person(person_id), *announced, self.sighting(person_id)]

    def changing(self) -> list[str]:
        """Filters for the retained topics that come and go."""
        return [self.person("+"), self.sighting("+"), self.zone("+"), self.sensor("+"), self.discovery("+", "+")]
