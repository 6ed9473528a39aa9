"""What lossy outputs keep beyond their bound: the ends of weights, and small signals."""

import numpy as np
import pytest
from takes import read_table

TIME = np.arange(900) / 60
# The options of `plug convert`, or the element that codes the frames.
CODERS = ["-o coded.plm", "--to curves -o coded.json", "plugcurvefit", "plugdelta"]


@pytest.fixture
def round_trip(plug, launch, tmp_path):
    def run(coder, tolerance=None, **columns):
        table = np.c_[TIME, np.array(list(columns.values())).T]
        heading = ",".join(["time", *columns])
        np.savetxt(tmp_path / "in.csv", table, "%.12g", ",", header=heading, comments="")
        if coder.startswith("plug"):
            limit = f"tolerance={tolerance}" if tolerance else ""
            launch(
                f"filesrc location=in.csv ! plugcsvdec ! {coder} {limit} ! plumemux"
                " ! filesink location=coded.plm"
            )
        else:
            limit = f"--tolerance {tolerance}" if tolerance else ""
            plug("convert", "in.csv", *limit.split(), *coder.split())
        plug("convert", "coded.json" if "json" in coder else "coded.plm", "-o", "out.csv")
        return read_table(tmp_path / "out.csv")

    return run


@pytest.mark.parametrize("tolerance", [None, 0.005])
@pytest.mark.parametrize("coder", CODERS)
def test_weights_rest_exactly_at_their_ends(round_trip, coder, tolerance):
    noise = np.random.default_rng(1).normal(0, 0.3, len(TIME))
    columns = dict(
        JawOpen=np.clip(0.5 + 0.8 * np.sin(TIME), 0, 1),
        EyeBlinkLeft=np.clip(0.5 + 0.5 * np.sin(3 * TIME) + noise, 0, 1),
        MouthClose=np.clip(50 + 80 * np.sin(2 * TIME), 0, 100),
        CheekPuff=np.clip(1 + 0.0004 * noise, 0, 1),
    )
    back = round_trip(coder, tolerance, **columns)

    for name, values in columns.items():
        ends = np.isin(values, (0, 1, 100))
        if "json" in coder:  # keys are exact where a weight rests, and not where it only touches
            ends &= (values == np.roll(values, 1)) & (values == np.roll(values, -1))
        assert ends.sum() > 10 and np.array_equal(back[name][ends], values[ends]), name
        assert back[name] == pytest.approx(values, abs=tolerance or 0.001)


@pytest.mark.parametrize("coder", CODERS)
def test_small_signals_keep_a_thousandth_of_their_range(round_trip, coder):
    columns = dict(
        volts=4e-4 * np.sin(40 * TIME) * np.sin(TIME),
        pupil=0.0035 + 2e-4 * np.sin(TIME),
        siemens=5e-6 + 1e-7 * TIME,
        metres=20 * np.sin(TIME),
    )
    back = round_trip(coder, **columns)

    for name, values in columns.items():
        assert np.abs(back[name] - values).max() <= min(np.ptp(values) / 1000, 0.001), name
