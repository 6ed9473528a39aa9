"""plugjsondec and plugjsonenc. Curves are evaluated here, from the manual's description."""

import json
import math
import random

import gi
import numpy as np
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

FRAMES = "{0: {'jaw': 0.0, 'brow': 1}, 1: {'jaw': 0.5, 'brow': 0.25}}"
STRICT = {"0": {"jaw": 0, "brow": 1}, "1": {"jaw": 0.5, "brow": 0.25}}
GROUPS = {"eyebrows": {"coarse": ["brows"], "fine": ["inner", "outer"]}}


def refuse_constant(word):
    raise ValueError(f"{word} is not strict JSON")


@pytest.fixture
def recode(tmp_path, monkeypatch):
    """Passes a document through both elements. Gives the result or, if it `fails`, the error."""
    Gst.init([])
    monkeypatch.chdir(tmp_path)

    def recode_document(document, options="", fails=False, decoder="", between=""):
        text = document if isinstance(document, (str, bytes)) else json.dumps(document)
        (tmp_path / "in.json").write_bytes(text.encode() if isinstance(text, str) else text)
        pipeline = Gst.parse_launch(
            f"filesrc location=in.json ! plugjsondec {decoder} ! {between} plugjsonenc {options} "
            "! filesink location=out.json"
        )
        pipeline.set_state(Gst.State.PLAYING)
        ending = Gst.MessageType.EOS | Gst.MessageType.ERROR
        message = pipeline.get_bus().timed_pop_filtered(120 * Gst.SECOND, ending)
        pipeline.set_state(Gst.State.NULL)

        error = message.parse_error()[0].message if message.type == Gst.MessageType.ERROR else None
        assert (error is not None) == fails, error
        output = tmp_path / "out.json"
        return error or json.loads(output.read_text("utf-8"), parse_constant=refuse_constant)

    return recode_document


def evaluate(keys, frame):
    if frame >= keys[-1][0]:
        return keys[-1][1]
    a, b = next((a, b) for a, b in zip(keys, keys[1:]) if frame < b[0])
    length = b[0] - a[0]
    u = (frame - a[0]) / length
    out = a[3] * length if len(a) == 4 else b[1] - a[1]
    into = b[2] * length if len(b) == 4 else b[1] - a[1]
    return (
        (2 * u**3 - 3 * u**2 + 1) * a[1]
        + (u**3 - 2 * u**2 + u) * out
        + (3 * u**2 - 2 * u**3) * b[1]
        + (u**3 - u**2) * into
    )


def as_frames(**columns):
    return {i: dict(zip(columns, row)) for i, row in enumerate(zip(*columns.values()))}


def column(frames, name):
    return [frame[name] for frame in frames.values()]


@pytest.mark.parametrize(
    "text",
    [
        FRAMES,
        json.dumps(STRICT, indent=2).replace("\n", "\r\n\r\n"),
        FRAMES.encode("utf-8-sig"),
        FRAMES.encode("utf-16"),
        ("\ufeff" + FRAMES).encode("utf-16-be"),
        "# A title\n{1: {u'jaw': .5, 'brow': 2.5e-1,}, /* first */ 0: {'jaw': 0, 'brow': True},}",
        "{0: {'jaw': np.float64(0.0), 'brow': '1'}, 1.0: {'jaw': +0.5, 'brow': 0.25}}",
        "[{'jaw': False, 'brow': 1}, {'jaw': 0.5, 'brow': 0.25}]",
        "{'jaw': [(1, 0.5), (0, 0)], 'brow': [[0, 1], [1, 0.25]]}",
        '{"FRAMES": %s, "Header": {"Rate": 30}}' % FRAMES,
    ],
)
def test_spellings_of_one_take_read_alike(recode, text):
    assert recode(text) == STRICT


@pytest.mark.parametrize(
    "text, words",
    [
        ("{0: {'jaw': 0.5},\n 1: {'é': oops}}", "line 2, column 11: expected a value"),
        ("{0: {'jaw': 0,5}}", 'line 1, column 16: expected ":"'),
        ("{0: {'jaw': '0,5'}}", "must be a number such as"),
        ("{0: {'jaw': 0.5}", "the file ends"),
        ("{0: {'jaw: 0.5}}", "column 6: the string has no closing quote"),
        ("{0: {}} {1: {}}", "expected the end of the file"),
        ("{0: {}, '00': {}}", "column 9: frame 0 is here twice"),
        ("{0: {'a': 1, 'a': 2}}", "in this frame twice"),
        ("{-1: {}}", "0 or more"),
        ("{0: {'a': 1e39}}", "too large"),
        ("{'a': [[0, 1, 2]]}", "a key must be"),
        ("{'a': [[0, 0], [1e15, 1]]}", "limit of 100,000,000 frames"),
        ("{'name': 'package'}", "not Plug JSON"),
        ("[" * 65 + "]" * 65, "column 65: the nesting is deeper than the limit of 64"),
        ("{0: {'%s': 1}}" % ("n" * 1025), "limit of 1 KiB"),
        ("{'header': {'version': 2}, 'frames': {}}", "needs a newer Plug"),
        ("{'header': {'rate': -5}, 'frames': {}}", "the rate must be"),
        ("{'header': {}}", 'either "frames" or "curves"'),
        ("{'header': {'nodes': [{'parent': 'x'}]}, 'frames': {}}", 'no node called "x"'),
        ("{'header': {'times': [0]}, 'frames': {1: {}}}", "times for only the first 1"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_name_the_file_the_place_and_the_cause(recode, text, words):
    message = recode(text, fails=True)
    assert "in.json" in message and words in message


def test_frames_are_in_numeric_order_and_take_defaults(recode):
    frames = recode("{10: {'a': 1}, 9: {'b': 2}}")
    assert list(frames.items()) == [("9", {"a": 0, "b": 2}), ("10", {"a": 1, "b": 0})]


@pytest.mark.parametrize("hold, expected", [(False, [0.5, 1, 0.5]), (True, [0.5, 1, 1])])
def test_a_missing_value_is_its_default_or_is_held(recode, hold, expected):
    header = {"defaults": {"a": 0.5}, "hold": hold}
    result = recode({"header": header, "frames": {0: {}, 1: {"a": 1}, 2: {}}})
    assert column(result["frames"], "a") == expected
    assert result["header"].get("hold", False) == hold


def test_tangents_are_slopes_in_value_per_frame(recode):
    keys = [[0, 0, 9, 0], [10, 1, 0.05, -0.2], [14, 0.5], [20, 2]]
    expected = [evaluate(keys, frame) for frame in range(21)]
    assert column(recode({"a": keys}), "a") == pytest.approx(expected, abs=1e-6)


def test_the_rate_of_a_bare_file_can_be_set(recode):
    assert recode(FRAMES, decoder="input-rate=60000/1001")["header"]["rate"] == [60000, 1001]
    assert recode({"header": {"rate": 29.97}, "frames": {}})["header"]["rate"] == [30000, 1001]


def test_the_head_turn_is_two_keys(recode, corpus):
    frames = (corpus / "plug" / "head-turn-frames.json").read_text()
    assert recode(frames, "form=curves") == {"head_rotation_no": [[0, 0], [99, 1]]}
    assert len(recode((corpus / "plug" / "head-turn-curves.json").read_text())) == 101


@pytest.mark.parametrize("tolerance", [0.01, 0.001, 0.00001])
def test_curves_keep_the_tolerance(recode, tolerance):
    noise = random.Random(1)
    columns = {
        "wave": [math.sin(i / 20) for i in range(300)],
        "mixed": [min(math.sin(i / 30), 0.5) + 2 * (i > 200) for i in range(300)],
        "noisy": [i / 100 + noise.gauss(0, 0.002) for i in range(300)],
        "count": [i // 7 for i in range(300)],
        "still": [0.123456] * 300,
    }
    curves = recode(as_frames(**columns), f"form=curves tolerance={tolerance}")
    for name, values in columns.items():
        fitted = [evaluate(curves[name], frame) for frame in range(300)]
        assert np.abs(np.array(fitted) - np.float32(values)).max() <= tolerance
    assert column(recode(curves), "count") == columns["count"]
    assert curves["still"] == [[0, 0.123456]]
    assert np.mean([len(key) for key in curves["wave"]]) > 3.5


@pytest.mark.parametrize("options", ["form=frames", "form=curves tolerance=0 distance-tolerance=0"])
@pytest.mark.parametrize(
    "timing, numbers",
    [
        ({"rate": 50, "gaps": [[0.04, 0.1]]}, [0, 1, 5]),
        ({"rate": 0, "times": [0.01, 0.01, 0.777], "end": 0.8, "gaps": [[0.1, 0.7]]}, [0, 1, 2]),
    ],
)
def test_a_whole_header_survives(recode, options, timing, numbers):
    odd = 'a "b"\\\n\x1b[0m 顔 🙂'
    header = timing | {
        "version": 1,
        "name": odd,
        "player_id": 7,
        "bound": {"tolerance": 0.5, "distance": 0.25},
        "metadata": {"actor": odd},
        "groups": GROUPS,
        "nodes": [{"name": "n", "id": "x", "scale": [2, 2, 2]}, {"name": "n", "parent": 0}],
        "properties": {
            odd: {},
            "n#2.rotation": {"kind": "rotation", "node": 1, "axes": "z"},
            "n.active": {"kind": "discrete", "node": 0, "name": "active"},
        },
        "defaults": {odd: 0.5, "n.active": 1},
    }
    rows = [("NaN", [0, 0, 0, 1], 1), (0.1, [0, 0, -0.6, -0.8], 0), ("-Infinity", [0, 0, 1, 0], 0)]
    frames = {str(n): dict(zip(header["properties"], row)) for n, row in zip(numbers, rows)}
    document = {"header": header, "frames": frames}
    assert recode(recode(document, options)) == document


def test_curves_add_their_bound_to_the_header(recode):
    header = {"rate": 60, "bound": {"tolerance": 0.25}}
    result = recode({"header": header, "frames": STRICT}, "form=curves tolerance=0.5")
    assert result["header"]["bound"] == {"tolerance": 0.75, "distance": 0.0001}


def test_a_node_moves_with_no_declaration(recode):
    header = {"nodes": [{"name": "Hand", "parent": "Arm"}, {"name": "Arm"}]}
    turn = [[0, [0, 0, 0, 1]], [3, [0, 0, -math.sqrt(0.5), -math.sqrt(0.5)]]]
    result = recode({"header": header, "curves": {"Arm.rotation": turn}})
    angle = math.radians(30) / 2
    assert result["header"]["nodes"][0]["parent"] == 1
    assert result["frames"]["1"]["Arm.rotation"] == pytest.approx(
        [0, 0, math.sin(angle), math.cos(angle)], abs=1e-6
    )


def test_two_sets_of_a_group_are_refused_unless_one_is_chosen(recode):
    header = {"groups": GROUPS, "defaults": {"brows": 0.5, "inner": 0.5}}
    both = {"header": header, "frames": {0: {"brows": 1, "inner": 1}}}
    assert "two sets of the group" in recode(both, fails=True)
    assert recode(both, between="plugselect choose=eyebrows=fine !")["frames"]["0"] == {"inner": 1}
    assert recode({"header": header, "frames": {0: {"brows": 1}}})["frames"]["0"] == {"brows": 1}


def test_bare_output_is_resampled(recode):
    document = {"header": {"rate": 60}, "curves": {"a": [[0, 0], [60, 1]]}}
    expected = [frame / 30 for frame in range(31)]
    assert column(recode(document, "bare=true"), "a") == pytest.approx(expected, abs=1e-6)


def test_an_hour_at_an_ntsc_rate_keeps_its_frame_numbers(recode):
    hour = {"header": {"rate": [30000, 1001]}, "curves": {"a": [[0, 0], [107892, 1]]}}
    result = recode(hour, "form=curves")
    assert result["curves"] == hour["curves"] and "times" not in result["header"]
