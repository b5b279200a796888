import json
import shutil

import msgspec
import pytest

from depthid.bundle.manifest import FRAME_GRAPH, MANIFEST_FILE, read_manifest, write_manifest
from depthid.bundle.model import DEFAULT_BUNDLE, Bundle
from depthid.domain.errors import InputError
from tests.support.stand_in import make_stand_in


@pytest.fixture
def bundle(tmp_path):
    return make_stand_in(tmp_path / "bundle")


def test_the_default_bundle_is_small_and_trained_on_no_real_person():
    assert sum(file.stat().st_size for file in DEFAULT_BUNDLE.iterdir()) <= 10_000_000
    assert Bundle().manifest.trained_on == ()


def test_the_id_follows_the_graphs_and_not_the_threshold(bundle, tmp_path):
    rule = msgspec.structs.replace(bundle.manifest.rule, threshold=0.5)
    write_manifest(bundle.folder, msgspec.structs.replace(bundle.manifest, rule=rule))
    assert Bundle(bundle.folder).id == bundle.id
    assert make_stand_in(tmp_path / "other", variant=1).id != bundle.id


def test_a_manifest_saved_on_windows_reads_the_same(bundle):
    path = bundle.folder / MANIFEST_FILE
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert Bundle(bundle.folder).manifest == bundle.manifest


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / FRAME_GRAPH).write_bytes(b"cut short"), "checksum"),
        (lambda folder: (folder / FRAME_GRAPH).unlink(), FRAME_GRAPH),
        (lambda folder: (folder / MANIFEST_FILE).write_text("{"), MANIFEST_FILE),
        (lambda folder: (folder / MANIFEST_FILE).write_text(json.dumps({"format_version": 99})), "upgrade depthid"),
        (shutil.rmtree, "not a model bundle"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(bundle, damage, message):
    damage(bundle.folder)
    with pytest.raises(InputError, match=message):
        Bundle(bundle.folder)


def test_the_first_releases_threshold_gives_way_to_the_fitted_rule_unless_it_was_changed(tmp_path):
    manifest = {
        "format_version": 1,
        "encoding": "metric",
        "rule": {"threshold": 0.7, "margin": 0.02, "hysteresis": 0.03, "crowding": 0.09},
        "checksums": {
            "frame.onnx": "faf819585f81cf412e679650007d9523662e8327c9ac12123042a34c1a042a54",
            "temporal.onnx": "78968d2db1c358a46e50137c66034e55f81ad467e42538cedb191b2469969e9f",
        },
    }
    for threshold, binding in ((0.7, False), (0.75, True)):
        manifest["rule"]["threshold"] = threshold
        (tmp_path / "manifest.json").write_bytes(msgspec.json.encode(manifest))
        assert read_manifest(tmp_path).rule.binding is binding
