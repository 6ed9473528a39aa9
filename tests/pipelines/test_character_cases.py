"""Rigs and characters that retargeting often gets wrong. The clip and the character are the same
figure, written in different ways, so the right place and rotation of every bone are known."""

import numpy as np
import pytest

from figures import ANKLE, Figure, Walk, arms_down, stand
from poses import Bvh, Model, X, Y, Z, about, compose, degrees_apart, position, rotation

WALK = Walk()
METRES, DEGREES = 0.003, 1
MID_STRIDE = arms_down(70) | {
    "spine": about(Y, 12),
    "head": about(X, 15),
    "leftUpperLeg": about(X, -30),
    "leftLowerLeg": about(X, 20),
    "rightUpperLeg": about(X, 20),
    "rightLowerLeg": about(X, 45),
    "leftLowerArm": about(Y, -60),
}


@pytest.fixture
def perform(plug, tmp_path):
    """Puts a clip on a figure, and returns the world matrices of its bones."""
    WALK.write_bvh(tmp_path / "walk.bvh")

    def put_on(figure, clip="walk.bvh", *options):
        path = tmp_path / ("figure.glb" if figure.kind == "glb" else "figure.vrm")
        figure.write(path)
        plug("convert", clip, "--character", path, *options, "-o", "out.glb", "--force")
        before, after = Model(path), Model(tmp_path / "out.glb")

        assert after.nodes == before.nodes and after.json["skins"] == before.json["skins"]
        binds = before.json["skins"][0]["inverseBindMatrices"]
        assert np.array_equal(after.accessor(binds), before.accessor(binds))
        return figure.bones_in(after.play(WALK.times))

    return put_on


def assert_same(bones, truth=WALK.worlds, size=1):
    for name, world in bones.items():
        turned = degrees_apart(rotation(world), rotation(truth[name])).max()
        moved = abs(position(world) / size - position(truth[name])).max()
        assert turned < DEGREES and moved < METRES, name


def test_free_feet_follow_the_clip_exactly(perform):
    assert_same(perform(Figure(axes_seed=9), "walk.bvh", "--feet", "free"))


@pytest.mark.parametrize("size", [0.5, 2])
def test_travel_and_crouch_scale_with_the_figure(perform, size):
    bones = perform(Figure(size=size))

    hips = position(bones["hips"])
    assert hips[-1, 2] - hips[0, 2] == pytest.approx(2 * size, abs=METRES)
    assert hips[[0, -1], 1] == pytest.approx([size, 0.6 * size], abs=METRES)
    for side, planted in WALK.planted.items():
        foot = position(bones[side + "Foot"])
        assert abs(np.diff(foot, axis=0)[planted[1:] & planted[:-1]]).max() < 0.001
        assert foot[planted, 1] == pytest.approx(ANKLE * size, abs=METRES)
    assert_same(bones, size=size)


@pytest.mark.parametrize("kind, ahead", [("vrm0", -1), ("vrm1", 1)])
def test_each_version_of_vrm_walks_the_way_that_it_faces(perform, tmp_path, kind, ahead):
    assert_same(perform(Figure(kind)))

    model = Model(tmp_path / "out.glb")
    last = position(model.play(WALK.times)[-1])
    hips, left, right = (last[model.bones()[name]] for name in ("hips", "leftHand", "rightHand"))
    assert hips[2] == pytest.approx(2 * ahead, abs=METRES)
    assert left[1] > right[1] + 0.3 and left[0] * ahead > 0


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_rest_rotations_of_a_vrma_do_not_matter(perform, tmp_path, seed):
    Figure("vrma", axes_seed=seed).write(tmp_path / "walk.vrma", WALK)

    assert_same(perform(Figure(axes_seed=3), "walk.vrma"))


@pytest.mark.parametrize("height", [0, 100])
def test_the_offset_of_a_bvh_root_does_not_matter(perform, plug, tmp_path, height):
    WALK.write_bvh(tmp_path / "offset.bvh", root_offset=(0, height, 0))
    assert_same(perform(Figure(), "offset.bvh"))

    plug("convert", "offset.bvh", "-o", "out.vrma")
    vrma = Model(tmp_path / "out.vrma")
    assert position(vrma.rest[vrma.bones()["hips"]])[1] > 0.5
    played = Figure().bones_in(Model(tmp_path / "figure.vrm").play_vrma(vrma, WALK.times))
    for name in ("hips", "head", "leftHand", "rightHand", "leftIndexDistal", "leftFoot"):
        assert degrees_apart(rotation(played[name]), rotation(WALK.worlds[name])).max() < DEGREES
    # A player scales by the height of the hips alone, which is only nearly right.
    lower_ankle = np.minimum(*(position(played[foot])[:, 1] for foot in ("leftFoot", "rightFoot")))
    assert lower_ankle == pytest.approx(ANKLE, abs=0.02)


def test_travel_that_is_keyed_above_the_hips(perform, tmp_path):
    carrier = compose(np.outer(WALK.times, 0.5 * X), about(Y, 30 * WALK.times))
    Figure("glb").write(tmp_path / "carried.glb", WALK, carrier)

    truth = {name: carrier @ world for name, world in WALK.worlds.items()}
    assert_same(perform(Figure(), "carried.glb"), truth)


@pytest.mark.parametrize("kind", ["vrm1", "glb"])
@pytest.mark.parametrize("degrees", [45, 90])
def test_a_character_that_rests_with_its_arms_down(perform, kind, degrees):
    assert_same(perform(Figure(kind, rest=arms_down(degrees), axes_seed=4)))


@pytest.mark.parametrize("degrees", [45, 90])
def test_a_clip_that_rests_with_its_arms_down(perform, tmp_path, degrees):
    Figure("glb", rest=arms_down(degrees), axes_seed=5).write(tmp_path / "walk.glb", WALK)

    assert_same(perform(Figure(), "walk.glb"))


def test_a_clip_whose_collars_rest_pointing_forward(perform, tmp_path):
    rest = {"leftShoulder": about(Y, -85), "rightShoulder": about(Y, 85)}
    Figure("glb", rest=rest, axes_seed=10).write(tmp_path / "walk.glb", WALK)
    bones = perform(Figure(), "walk.glb")

    assert_same({name: bones[name] for name in bones if name.endswith(("Shoulder", "Arm", "Hand"))})


def test_a_clip_whose_nodes_rest_in_mid_stride(perform, tmp_path):
    Figure("glb", rest=MID_STRIDE, bind={}, axes_seed=7).write(tmp_path / "walk.glb", WALK)

    assert_same(perform(Figure(), "walk.glb"))


def test_knuckles_show_the_palm_of_a_clip_that_has_no_neutral_pose(perform, tmp_path):
    rest = MID_STRIDE | {"leftLowerArm": about(Y, -60) @ about(X, 20)}
    Figure("glb", rest=rest, axes_seed=13).write(tmp_path / "walk.glb", WALK)
    hand = perform(Figure(), "walk.glb")["leftHand"]

    assert degrees_apart(rotation(hand), rotation(WALK.worlds["leftHand"])).max() < DEGREES


def test_a_character_whose_nodes_rest_in_mid_stride(perform):
    assert_same(perform(Figure("glb", rest=MID_STRIDE, bind={}, axes_seed=6)))


@pytest.mark.parametrize("kind", ["vrm1", "glb"])
def test_a_character_with_few_bones(perform, kind):
    bones = perform(Figure(kind, without=("upperChest", "Index", "Little", "Eye", "Toes")))

    assert_same({name: bones[name] for name in bones if name not in ("spine", "chest", "neck")})


@pytest.mark.parametrize("kind", ["vrm1", "glb"])
def test_a_character_with_twist_bones_inside_its_arms(perform, kind):
    assert_same(perform(Figure(kind, has_twist_bones=True, axes_seed=8)))


@pytest.mark.parametrize("kind", ["vrm1", "glb"])
def test_a_biped_character(perform, kind):
    bones = perform(Figure(kind, is_biped=True, axes_seed=11))

    assert_same({name: bones[name] for name in bones if name not in ("spine", "chest", "neck")})


def test_a_biped_clip(perform, tmp_path):
    walk = Walk()
    walk.worlds = stand(walk.turns | {"spine": about(Y, 5 * walk.times)}, walk.hips)
    Figure("glb", is_biped=True, axes_seed=12).write(tmp_path / "walk.glb", walk)
    bones = perform(Figure(), "walk.glb")

    assert_same({n: bones[n] for n in bones if n not in ("spine", "chest")}, walk.worlds)


@pytest.mark.parametrize("axis", [X, Y], ids="XY")
def test_a_character_whose_armature_is_turned_and_scaled(perform, tmp_path, axis):
    walk = Walk(distance=1)
    walk.write_bvh(tmp_path / "short.bvh")
    bones = perform(Figure("glb", armature=0.01 * about(axis, 90)), "short.bvh")

    walking = position(bones["hips"])[(walk.times >= 0.5) & (walk.times <= 3.5)]
    assert walking[-1] - walking[0] == pytest.approx(Z, abs=METRES)
    assert walking[:, 1] == pytest.approx(0.9, abs=METRES)
    assert_same(bones, walk.worlds)


def test_the_files_of_these_tests_hold_the_walk(tmp_path):
    """A check of the writers and readers above against each other, without Plug."""
    WALK.write_bvh(tmp_path / "walk.bvh")
    bvh = Bvh(tmp_path / "walk.bvh")
    hand = position(bvh.pose[:, bvh.names.index("LeftHandIndex3")])
    assert hand / 100 == pytest.approx(position(WALK.worlds["leftIndexDistal"]), abs=1e-4)

    Figure("vrma", axes_seed=1).write(tmp_path / "walk.vrma", WALK)
    figure = Figure("vrm0", size=2, axes_seed=2, has_twist_bones=True)
    figure.write(tmp_path / "figure.vrm")
    pose = Model(tmp_path / "figure.vrm").play_vrma(Model(tmp_path / "walk.vrma"), WALK.times)
    assert_same(figure.bones_in(pose), size=2)
    assert position(pose[-1, figure.bones["hips"]]) == pytest.approx([0, 1.2, -4], abs=1e-4)
