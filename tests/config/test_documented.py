import re
from pathlib import Path

from depthid.config import SensorSettings, Settings, load_settings

PAGE = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()


def keys_under(heading):
    return set(re.findall(r"^\| `(\w+)` \|", PAGE.split(f"\n## {heading}")[1].split("\n## ")[0], re.MULTILINE))


def test_the_page_lists_every_key_and_no_other():
    fields = Settings.model_fields
    assert keys_under("Top-level") == {name for name, field in fields.items() if field.description}
    for name in fields.keys() - keys_under("Top-level"):
        section = SensorSettings if name == "sensors" else fields[name].annotation
        assert keys_under(f"`[{name}") == set(section.model_fields), name


def test_its_example_loads(tmp_path):
    (tmp_path / "depthid.toml").write_text(PAGE.split("```toml")[1].split("```")[0])
    assert list(load_settings(tmp_path / "depthid.toml").sensors) == ["hall", "workshop"]
