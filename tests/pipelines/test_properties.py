"""Each property of each element starts at its default, and keeps its own value."""

import gi
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

Gst.init(None)

ELEMENTS = sorted(
    feature.get_name()
    for feature in Gst.Registry.get().get_feature_list_by_plugin("plug")
    if isinstance(feature, Gst.ElementFactory)
)
NUMBERS = ("gint", "guint", "gint64", "guint64", "gdouble")


def other_value(spec, default):
    if spec.value_type.name in NUMBERS:
        return spec.maximum if default != spec.maximum else spec.minimum
    return f"a-{spec.name}" if spec.value_type.name == "gchararray" else not default


@pytest.mark.parametrize("name", ELEMENTS)
def test_a_property_changes_no_other(name):
    element = Gst.ElementFactory.make(name)
    specs = [
        spec
        for spec in GObject.list_properties(element)
        if spec.owner_type.name.startswith(("GstPlug", "GstPlume"))
        and spec.value_type.name in (*NUMBERS, "gboolean", "gchararray")
    ]
    expected = {spec.name: spec.default_value for spec in specs}
    for spec in specs:
        assert {key: element.get_property(key) for key in expected} == expected
        expected[spec.name] = other_value(spec, spec.default_value)
        element.set_property(spec.name, expected[spec.name])
    assert {key: element.get_property(key) for key in expected} == expected


@pytest.mark.parametrize("name", ["key", "interface", "address"])
def test_an_empty_network_setting_is_unset(name):
    element = Gst.ElementFactory.make("plugudpsrc")
    element.set_property(name, "something")
    element.set_property(name, "")
    assert element.get_property(name) is None


def test_the_last_value_in_a_launch_line_holds():
    assert Gst.parse_launch("plugudpsrc port=1 port=2").get_property("port") == 2
