import ast
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MIRRORS = ("schemas", "routes")  # the JSON form of an idea has that idea's name
RELEASED = {
    "View"
}  # one is in the API's schema; numba's caches name the other, and would fail to load after an upgrade


@pytest.mark.parametrize("package", ["service/depthid", "models/depthid_train"])
def test_no_two_classes_share_a_name(package):
    homes = defaultdict(list)
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body if path.parent.name not in MIRRORS else ():
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(ROOT)))
    assert len(homes) > 50
    assert {name: paths for name, paths in homes.items() if len(paths) > 1 and name not in RELEASED} == {}
