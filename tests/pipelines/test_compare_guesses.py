"""plug compare on one skeleton in two units, or with two up axes."""

import json

import pytest
import skeletons
from skeletons import HUMAN, scaled, still, z_up


@pytest.mark.parametrize("other", [scaled(HUMAN, 1 / 0.0254), z_up(scaled(HUMAN, 100))])
@pytest.mark.parametrize("name", ["other.bvh", "other.plm"])
def test_each_file_is_read_in_its_own_way(plug, tmp_path, other, name):
    for path, joints in [("cm.bvh", scaled(HUMAN, 100)), ("other.bvh", other)]:
        (tmp_path / path).write_text(skeletons.text(joints, still(joints)))
    plug("convert", "other.bvh", "-o", "other.plm")

    (stream,) = json.loads(plug("compare", "--json", "cm.bvh", name).stdout)["streams"]

    assert stream["distance"]["error"] < 0.0002


def test_extra_joints_do_not_hide_another_unit(plug, tmp_path):
    with_tail = [*HUMAN, ("Tail", "Hips", (0, 0, -0.2))]
    for path, joints in [("cm.bvh", scaled(with_tail, 100)), ("in.bvh", scaled(HUMAN, 1 / 0.0254))]:
        (tmp_path / path).write_text(skeletons.text(joints, still(joints)))

    for files in ("cm.bvh", "in.bvh"), ("in.bvh", "cm.bvh"):
        (stream,) = json.loads(plug("compare", "--json", *files).stdout)["streams"]
        assert stream["distance"]["error"] < 0.0002
