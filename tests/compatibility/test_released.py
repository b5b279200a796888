"""Whatever a release offered is still there."""

import json
import pkgutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from depthid.api.app import create_app
from depthid.bus.local import LocalBus
from depthid.cli.wiring import open_hub
from depthid.config import Settings
from depthid.config.api import MqttSettings
from depthid.metrics import Metrics
from depthid.mqtt.topics import Topics
from tests.compatibility.surface import describe
from tests.support.stand_in import make_stand_in

RELEASES = sorted(Path(__file__).with_name("released").glob("*.json"))
PROSE = {"description", "summary", "title", "info"}


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    folder, metrics = tmp_path_factory.mktemp("surface"), Metrics()
    hub = open_hub(Settings(data=folder / "data", token="x" * 32), LocalBus(), make_stand_in(folder / "model"), metrics)
    hub.start()
    try:
        return json.loads(json.dumps(describe(create_app(hub), metrics.registry)))
    finally:
        hub.stop()


def breaks(old, new, path="", is_answer=False, answers=()):
    """Where `new` fails a program that was written against `old`. `answers` names the schemas that only go out."""
    if isinstance(old, dict) and "anyOf" not in old and isinstance(new, dict) and "anyOf" in new and not is_answer:
        return [] if any(not breaks(old, form) for form in new["anyOf"]) else [path]
    if isinstance(old, dict) and isinstance(new, dict):
        found = [f"{path}/{key}" for key in old.keys() - new.keys() - PROSE - {"required"}]
        before, after = (
            set(each) if isinstance(each, list) else set() for each in (old.get("required"), new.get("required"))
        )
        found += [f"{path}/required/{key}" for key in (before - after if is_answer else after - before)]
        if new.get("required") is True and not old.get("required"):
            found.append(f"{path}/required")
        for key in old.keys() & new.keys() - PROSE - {"required"}:
            found += breaks(old[key], new[key], f"{path}/{key}", is_answer or key in answers, answers)
        return found
    if isinstance(old, list) and isinstance(new, list):
        return [f"{path}/{item}" for item in old if all(breaks(item, each, path, is_answer) for each in new)]
    return [] if old == new else [path]


@pytest.mark.parametrize("part", ["openapi", "commands", "settings", "metrics", "python"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_the_released_surface_is_part_of_todays(today, release, part):
    released = json.loads(release.read_text("utf-8"))
    schemas = released["openapi"]["components"]["schemas"]
    answers = {name for name, schema in schemas.items() if schema.get("additionalProperties") is not False}
    assert released[part]
    assert breaks(released[part], today[part], answers=answers) == []


@pytest.mark.parametrize(
    ("old", "new", "is_answer"),
    [
        ({"flags": {"--fps": {}}}, {"flags": {"--rate": {}}}, False),
        ({"enum": ["up", "down"]}, {"enum": ["up"]}, False),
        ({"required": ["name"]}, {"required": ["name", "group"]}, False),
        ({"required": ["name"]}, {"required": []}, True),
        ({"type": "string"}, {"anyOf": [{"type": "string"}, {"type": "null"}]}, True),
    ],
)
def test_a_break_is_noticed(old, new, is_answer):
    assert breaks(old, new, is_answer=is_answer)
    assert not breaks(old, old, is_answer=is_answer)


def test_the_released_topics():
    topics = Topics(MqttSettings())
    assert [topics.status, topics.events, topics.occupancy, topics.zone(3), topics.sensor("hall"), *topics.about("a1")][
        :7
    ] == [
        "depthid/status",
        "depthid/events",
        "depthid/occupancy",
        "depthid/zones/3",
        "depthid/sensors/hall",
        "depthid/people/a1",
        "homeassistant/binary_sensor/depthid/person_a1/config",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "depthid_train.simulator.bodies:BodyModel",
        "depthid_train.simulator.scenarios:Scenarios.walkers",
        "depthid_train.networks.colour_input:ColourInput",
    ],
)
def test_the_imports_that_released_docs_show(name):
    assert callable(pkgutil.resolve_name(name))


@pytest.mark.parametrize(
    "module",
    [
        "depthid.cli",
        "depthid_train.heads",
        "depthid_train.simulator.demo",
        "tests.check_install",
        *(f"benchmarks.{name}" for name in ("speed", "service", "matching", "history", "soak")),
    ],
)
def test_the_modules_that_released_docs_run(module):
    spec = find_spec(module)
    if spec.submodule_search_locations:
        assert find_spec(f"{module}.__main__")
    else:
        assert '__name__ == "__main__"' in Path(spec.origin).read_text("utf-8")
