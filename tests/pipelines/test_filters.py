"""plugselect and plugrate between real readers and writers."""

import numpy as np
import pytest

WALK = "plugtestsrc num-buffers=40"


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="")


def world_poses(launch, tmp_path, bvh):
    launch(f"filesrc location={bvh} ! plugbvhdec unit=0.01 ! plugcsvenc world=true"
           " ! filesink location=world.csv")
    return read_table(tmp_path / "world.csv")


@pytest.mark.parametrize("globs", ["Hips,Head,*Hand,*Foot", "*Arm", "Head"])
def test_a_selection_written_as_bvh_keeps_its_place_in_the_world(launch, tmp_path, globs):
    launch(f"{WALK} ! plugbvhenc ! filesink location=all.bvh")
    launch(f"filesrc location=all.bvh ! plugbvhdec unit=0.01 ! plugselect select={globs}"
           " ! plugbvhenc ! filesink location=some.bvh")
    everything = world_poses(launch, tmp_path, "all.bvh")
    some = world_poses(launch, tmp_path, "some.bvh")

    positions = [name for name in some.dtype.names if name[-3:-1] == ".t" and "_End" not in name]
    assert positions and "Spine.tx" not in positions
    for name in positions:
        np.testing.assert_allclose(some[name], everything[name], atol=2e-5)


def test_a_joint_brings_its_end_site(launch, tmp_path, corpus):
    launch(f"filesrc location={corpus}/body/02_03.bvh ! plugbvhdec ! plugselect select=Hips,Head"
           " ! plugbvhenc ! filesink location=head.bvh")

    def head_tip(path):
        words = path.read_text().partition("JOINT Head")[2].partition("End Site")[2].split()
        return [float(word) for word in words[2:5]]

    assert head_tip(tmp_path / "head.bvh") == pytest.approx(head_tip(corpus / "body/02_03.bvh"))


def test_a_bvh_at_a_new_rate_has_its_frame_time(launch, tmp_path):
    launch(f"{WALK} ! plugbvhenc ! filesink location=walk.bvh")
    launch("filesrc location=walk.bvh ! plugbvhdec ! plugrate"
           " ! application/x-plug-raw,framerate=75/1 ! plugbvhenc ! filesink location=fast.bvh")
    motion = (tmp_path / "fast.bvh").read_text().partition("MOTION")[2].split()
    assert int(motion[1]) == 100
    assert float(motion[4]) == pytest.approx(1 / 75, abs=1e-6)


def test_resampled_values_lie_on_straight_lines(launch, tmp_path):
    times = np.cumsum(np.random.default_rng(1).uniform(0.005, 0.08, 200)).round(6)
    times -= times[0]
    np.savetxt(tmp_path / "in.csv", np.c_[times, np.sin(9 * times)], "%.6f", ",",
               header="time,jaw", comments="")
    launch("filesrc location=in.csv ! plugcsvdec ! plugrate"
           " ! application/x-plug-raw,framerate=50/1 ! plugcsvenc ! filesink location=out.csv")
    table = read_table(tmp_path / "out.csv")
    assert table["time"][-1] > times[-1] - 0.02
    np.testing.assert_allclose(table["time"], np.arange(len(table)) / 50, atol=1e-6)
    expected = np.interp(table["time"], times, np.sin(9 * times))
    np.testing.assert_allclose(table["jaw"], expected, atol=2e-4)
