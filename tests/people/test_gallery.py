import signal
import subprocess
import sys

import numpy as np
import pytest

from depthid.people.enrolment.enrolling import enrol
from depthid.people.gallery import load_gallery, load_named_gallery
from depthid.recognition.sample import Sample, embed_sample
from depthid.store.calibration import Calibration, save_calibration
from depthid.store.samples import samples_without_templates
from tests.support.figures import ADA, BO, CY, patches_of, stand
from tests.support.stand_in import make_stand_in

RUNS = {name: patches_of(stand(figure, seconds=0.6)) for name, figure in {"ada": ADA, "bo": BO, "cy": CY}.items()}


@pytest.fixture
def newer(tmp_path):
    return make_stand_in(tmp_path / "newer", variant=1)


@pytest.fixture(autouse=True)
def _enrolled(database, bundle):
    for name, patches in RUNS.items():
        enrol(database, bundle, name, [Sample(patches)])


def assert_whole(gallery, bundle):
    assert gallery.bundle_id == bundle.id
    for person, patches in zip(gallery.people, RUNS.values(), strict=True):
        np.testing.assert_array_equal(person.templates, embed_sample(bundle, patches).templates())


def test_a_new_bundle_re_embeds_the_gallery_once(database, bundle, newer):
    work = []
    for opened in (newer, newer, bundle):
        assert_whole(load_gallery(database, opened, lambda ids, _label: work.append(ids) or ids), opened)
    assert work == [[1, 2, 3]]


def test_a_kill_while_re_embedding_loses_nothing(database, bundle, newer):
    script = """
import os, pathlib, signal, sys
from depthid.bundle.model import Bundle
from depthid.people import gallery
from depthid.store.database import Database

def save_and_die(connection, sample_id, *rest, save=gallery.save_templates):
    save(connection, sample_id, *rest)
    if sample_id == 2:  # inside the transaction
        os.kill(os.getpid(), signal.SIGKILL)

gallery.save_templates = save_and_die
gallery.load_gallery(Database(pathlib.Path(sys.argv[1])), Bundle(pathlib.Path(sys.argv[2]), provider="cpu"))
"""
    killed = subprocess.run([sys.executable, "-c", script, database.path.parent, newer.folder], timeout=120)
    assert killed.returncode == -signal.SIGKILL
    with database.read() as connection:
        assert samples_without_templates(connection, newer.id) == [2, 3]
    assert_whole(load_gallery(database, newer), newer)
    assert_whole(load_gallery(database, bundle), bundle)


def test_a_new_bundle_voids_the_calibration(database, bundle, newer):
    with database.write() as connection:
        save_calibration(connection, Calibration(bundle.id, 0.7, 0.01, 3, 0.0))
    assert (load_gallery(database, bundle).threshold, load_gallery(database, newer).threshold) == (0.7, None)


def test_one_damaged_sample_does_not_stop_the_rest(database, newer, caplog):
    with database.write() as connection:
        connection.execute("UPDATE samples SET patches = x'0100' WHERE sample_id = 2")
    gallery, names = load_named_gallery(database.path.parent, newer)
    assert [names[person.person_id] for person in gallery.people] == ["ada", "cy"]
    assert "sample 2 is damaged" in caplog.text
