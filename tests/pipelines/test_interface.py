"""What is public stays, and is documented. scripts/interface.py refreshes both records."""

import importlib.util
from pathlib import Path

import pytest

REFRESH = 'run: meson devenv -C build -w "$PWD" scripts/interface.py'


@pytest.fixture(scope="module")
def interface():
    path = Path(__file__).parents[2] / "scripts/interface.py"
    spec = importlib.util.spec_from_file_location("interface", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_interface_is_as_recorded(interface):
    recorded = set(interface.SNAPSHOT.read_text().splitlines())
    current = set(interface.promises())
    assert {line.split()[0] for line in recorded} == {"command", "element", "symbol"}
    assert not recorded - current, "users may rely on these, which are gone"
    assert not current - recorded, f"these are new; {REFRESH}"


def test_the_element_reference_is_current(interface):
    assert interface.REFERENCE.read_text(encoding="utf-8") == interface.reference(), REFRESH
