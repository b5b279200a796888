"""Made-up embeddings whose similarities are known exactly, and a way to play them to an Identifier."""

import numpy as np

from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Observation, Sighting
from depthid.recognition.evidence import Probe
from depthid.recognition.identifier import Identifier
from depthid.recognition.odds import WHOLE_VIEWS

PEOPLE = ("ada", "bo", "cy")
PERIOD_S = 1 / 7.5


def probe(direction, traits=WHOLE_VIEWS):
    return Probe(np.float32(direction / np.linalg.norm(direction)), traits)


class Room:
    def __init__(self, bundle, enrolled=("ada", "bo"), threshold=None, visitors=None):
        self.bundle = bundle
        self.now_s = 0.0
        self.identifier = Identifier(bundle, self.gallery(*enrolled, threshold=threshold), visitors)

    def like(self, stranger=0, **similarities):
        """A unit embedding with these similarities to people. The rest of it is particular to `stranger`."""
        embedding = np.zeros(self.bundle.embedding_size, np.float32)
        for name, similarity in similarities.items():
            embedding[PEOPLE.index(name)] = similarity
        embedding[len(PEOPLE) + stranger] = np.sqrt(max(0, 1 - embedding @ embedding))
        return embedding

    def gallery(self, *names, threshold=None):
        people = tuple(EnrolledPerson(name, self.like(**{name: 1})[None]) for name in names)
        return Gallery(self.bundle.id, people, threshold)

    def play(self, seconds, embeddings, hidden=(), flaws=(), period_s=PERIOD_S, apart_m=1.0, **view):
        """Show each track its embedding for a while. Returns the last identities by track."""
        for _ in range(max(1, round(seconds / period_s))):
            self.now_s += period_s
            observations = tuple(
                Observation(track, (track, 0, 50, 200), (25, 5), (track * apart_m, 3.0), 1.7, flaws, embedding, **view)
                for track, embedding in embeddings.items()
            )
            identities = self.identifier.update(Sighting(self.now_s, observations, hidden))
        return {identity.track: identity for identity in identities}
